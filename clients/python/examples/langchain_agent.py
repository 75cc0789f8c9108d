"""Start it as `langchain_agent.py MODEL "Refund 500 on order A-17."`, and resume it with no prompt."""

import sys

from langchain.agents import create_agent
from langchain.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver

from interlock.langchain import Interlock


def refund(order: str, amount: float) -> str:
    """Refund an order."""
    return f"refunded {amount} on {order}"


model, *prompt = sys.argv[1:]
thread: RunnableConfig = {"configurable": {"thread_id": "chat-7"}}
with SqliteSaver.from_conn_string("chat.db") as saver:
    agent = create_agent(model, [refund], middleware=[Interlock("billing")], checkpointer=saver)
    if prompt:
        result = agent.invoke({"messages": [HumanMessage(prompt[0])]}, thread, durability="sync")
    else:
        result = agent.invoke(None, thread, durability="sync")
    for pause in result.get("__interrupt__", []):
        print("waiting for: interlock approvals approve", pause.value["approval_id"])
    print(result["messages"][-1].text)
