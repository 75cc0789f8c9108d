"""Start it with MODEL "Refund 500 on order A-17.", and resume it with MODEL alone."""

import sys
from pathlib import Path

from pydantic import TypeAdapter
from pydantic_ai import Agent, DeferredToolRequests, ModelMessage

from interlock.pydantic_ai import Interlock


def refund(order: str, amount: float) -> str:
    """Refund an order."""
    return f"refunded {amount} on {order}"


model, *prompt = sys.argv[1:]
guard = Interlock("billing")
agent = Agent(model, tools=[refund], output_type=[str, DeferredToolRequests], capabilities=[guard])
saved, state = Path("paused.json"), TypeAdapter(tuple[list[ModelMessage], DeferredToolRequests])
if prompt:
    result = agent.run_sync(prompt[0])
else:
    history, requests = state.validate_json(saved.read_bytes())
    ask_again = requests.build_results(approve_all=True)
    result = agent.run_sync(message_history=history, deferred_tool_results=ask_again)

if isinstance(result.output, DeferredToolRequests):
    saved.write_bytes(state.dump_json((result.all_messages(), result.output)))
    for pending in result.output.metadata.values():
        print("interlock approvals approve", pending["interlock"]["approval_id"])
else:
    print(result.output)
