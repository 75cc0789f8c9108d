"""Start it with MODEL "Refund 500 on order A-17.", and resume it with MODEL alone."""

import sys
from typing import Any

from langchain.agents import create_agent
from langgraph.checkpoint.sqlite import SqliteSaver

from interlock.langchain import Interlock


def refund(order: str, amount: float) -> str:
    """Refund an order."""
    return f"refunded {amount} on {order}"


model, *prompt = sys.argv[1:]
given: Any = {"messages": prompt} if prompt else None
with SqliteSaver.from_conn_string("chat.db") as saver:
    agent = create_agent(model, [refund], middleware=[Interlock("billing")], checkpointer=saver)
    result = agent.invoke(given, {"configurable": {"thread_id": "chat-7"}}, durability="sync")

for pause in result.get("__interrupt__", []):
    print("interlock approvals approve", pause.value["approval_id"])
if "__interrupt__" not in result:
    print(result["messages"][-1].text)
