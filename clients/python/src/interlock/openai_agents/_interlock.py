"""The adapter, and the two questions that its guarded tools put to the server."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from agents import Agent

from interlock._adapter import Adapter, PendingApproval, Reply, ToolCall
from interlock._errors import Paused
from interlock.openai_agents._agents import guard_agent
from interlock.openai_agents._calls import AgentPaused
from interlock.openai_agents._history import Context, RunStart, run_start

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])


class Interlock(Adapter[Context]):
    """Guards agents. The options that are functions are given the run's `RunContextWrapper`.

    Pass `key`, since the SDK shows a tool neither its session nor its conversation's id.
    """

    _pauses = (AgentPaused,)
    _key_hint = "pass key=session.session_id, or a function such as key=lambda run: run.context.chat_id"
    _trusts_history = True
    """False once an agent tool has a session, where a model's words are saved in the user's role."""

    def guard(self, agent: AnyAgent) -> AnyAgent:
        """Guard an agent in place, with its clones and the agents of its handoffs and tools. Return it."""
        if not isinstance(agent, Agent):
            raise TypeError(f"guard takes an Agent, not {type(agent).__name__}")
        guard_agent(agent, self, is_direct=True)
        return agent

    def _default_key(self, context: Context) -> None:
        return None

    def _default_task(self, context: Context) -> Sequence[str]:
        return self._run_start(context).prompts

    def _run_start(self, context: Context) -> RunStart:
        return run_start(context, trusts_history=self._trusts_history)

    def _qualified(self, context: Context, call: ToolCall) -> ToolCall:
        return replace(call, id=f"{self._run_start(context).id}/{call.id}")

    async def _first_pending(
        self, context: Context, calls: Sequence[ToolCall], *, may_wait: bool = True
    ) -> PendingApproval | None:
        """Open each approval that these calls need, and return the first that is unanswered."""
        named = [self._qualified(context, call) for call in calls]
        pending = [await self._pending(context, call, may_wait=may_wait) for call in named]
        return next(filter(None, pending), None)

    async def _call(
        self, context: Context, call: ToolCall, execute: Callable[[dict[str, Any]], Awaitable[object]]
    ) -> Reply:
        try:
            return await self._guard_async(context, self._qualified(context, call), execute)
        except Paused as paused:
            # The host has approved this call, or all of the tool's, and the SDK will not pause for it.
            return Reply.cannot_pause(call, paused)
