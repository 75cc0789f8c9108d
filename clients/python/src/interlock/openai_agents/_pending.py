"""The approval that an interruption waits for."""

from __future__ import annotations

from agents import RunState, ToolApprovalItem

from interlock._adapter import PendingApproval
from interlock._conversation import Conversation, inside
from interlock.openai_agents import _private
from interlock.openai_agents._tools import guard_of


async def pending_approval(state: _private.State, interruption: ToolApprovalItem) -> PendingApproval | None:
    """Ask the server what an interruption waits for, in any process.

    None means that it waits for no operator: they have answered, or it is the tool's own
    `needs_approval` that asks.

    Args:
        state: `result.to_state()`, or a state that was saved and loaded.
        interruption: One of its interruptions.
    """
    if not isinstance(state, RunState):
        raise TypeError(
            f"pending_approval takes a RunState, not {type(state).__name__}\nhint: use result.to_state()"
        )
    if not _holds(state, interruption):
        raise ValueError(
            f"the state has no such interruption of {interruption.name}\nhint: use state.get_interruptions()"
        )
    return await _find(state, state, interruption)


async def _find(
    outermost: _private.State, state: _private.State, interruption: ToolApprovalItem
) -> PendingApproval | None:
    context = _private.context_of(state, outermost)
    for tool, item in _private.calls_of(state):
        inner = _private.paused_agent(state, tool, item)
        if inner and _holds(inner, interruption):
            guard = guard_of(tool)
            # Under an agent with no guard, the inner one has its own key, and no task.
            with inside(guard.interlock._conversation(context) if guard else Conversation("", ())):
                return await _find(outermost, inner, interruption)
    for tool, item in _private.calls_of(state):
        if (guard := guard_of(tool)) and dict(item).get("call_id") == interruption.call_id:
            calls = guard.calls_in(context, item)
            return await guard.interlock._first_pending(context, calls, may_wait=False)
    return None


def _holds(state: _private.State, wanted: ToolApprovalItem) -> bool:
    return any(
        held.agent is wanted.agent and (held.call_id, held.arguments) == (wanted.call_id, wanted.arguments)
        for held in state.get_interruptions()
    )
