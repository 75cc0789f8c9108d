"""Start it, approve what it prints, and start it again. $OPENAI_DEFAULT_MODEL names the model."""

import asyncio
from pathlib import Path

from agents import Agent, Runner, RunState, function_tool

from interlock.openai_agents import Interlock, pending_approval


@function_tool
def refund(order: str, amount: float) -> str:
    """Refund an order."""
    return f"refunded {amount} on {order}"


agent = Interlock("billing", key="chat-7").guard(Agent(name="Clerk", tools=[refund]))
saved, state = Path("paused.json"), None
if saved.exists():
    state = asyncio.run(RunState.from_string(agent, saved.read_text()))
    for item in state.get_interruptions():
        if not asyncio.run(pending_approval(state, item)):  # an operator has answered
            state.approve(item)

result = asyncio.run(Runner.run(agent, state or "Refund 500 on order A-17."))
state = result.to_state()
if result.interruptions:
    saved.write_text(state.to_string())
    for item in result.interruptions:
        print("Waiting for", asyncio.run(pending_approval(state, item)))
else:
    saved.unlink(missing_ok=True)
    print(result.final_output)
