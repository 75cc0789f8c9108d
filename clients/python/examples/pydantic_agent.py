"""Run it with a prompt. If it pauses, answer the approval and run it again with none."""

import os
import sys
from pathlib import Path

from pydantic import TypeAdapter
from pydantic_ai import Agent, DeferredToolRequests, ModelMessage

from interlock.pydantic_ai import Interlock


def refund(order: str, amount: float) -> str:
    """Refund an order."""
    return f"refunded {amount} on {order}"


agent = Agent(
    os.environ["MODEL"],
    tools=[refund],
    output_type=[str, DeferredToolRequests],
    capabilities=[Interlock("billing")],
)
file, state = Path("paused.json"), TypeAdapter(tuple[list[ModelMessage], DeferredToolRequests])
if len(sys.argv) > 1:
    result = agent.run_sync(sys.argv[1])
else:
    history, requests = state.validate_json(file.read_bytes())
    ask_again = requests.build_results(approve_all=True, metadata=requests.metadata)
    result = agent.run_sync(message_history=history, deferred_tool_results=ask_again)

if isinstance(result.output, DeferredToolRequests):
    file.write_bytes(state.dump_json((result.all_messages(), result.output)))
    for waiting in result.output.metadata.values():
        print("interlock approvals approve", waiting["interlock"]["approval_id"])
else:
    print(result.output)
