"""Start it with MODEL "Refund 500 on order A-17.", and resume it with MODEL alone."""

import asyncio
import sys
from pathlib import Path

from agents import Agent, Runner, RunState, function_tool

from interlock.openai_agents import Interlock, pending_approval


def refund(order: str, amount: float) -> str:
    """Refund an order."""
    return f"refunded {amount} on {order}"


model, *prompt = sys.argv[1:]
agent = Interlock("billing", key="chat-7").guard(Agent("Clerk", model=model, tools=[function_tool(refund)]))
saved = Path("paused.json")
if not prompt:
    state = asyncio.run(RunState.from_string(agent, saved.read_text()))
    for item in state.get_interruptions():
        if not asyncio.run(pending_approval(state, item)):  # an operator has answered
            state.approve(item)
result = asyncio.run(Runner.run(agent, prompt[0] if prompt else state))

saved.write_text(result.to_state().to_string())
for item in result.interruptions:
    if pending := asyncio.run(pending_approval(result.to_state(), item)):
        print("interlock approvals approve", pending["approval_id"])
if not result.interruptions:
    print(result.final_output)
