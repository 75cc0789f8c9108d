"""One call in a run of the SDK: its id, the user's task, and the run that it is part of."""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from agents import RunContextWrapper

from interlock._adapter import Adapter, PendingApproval, Reply, ToolCall, pending_approval
from interlock._binding import Pauses
from interlock._errors import Paused, ServerError, Unrecorded, log
from interlock.openai_agents import _sdk

Context = RunContextWrapper[Any]


class AgentPaused(Exception):
    """An agent that runs as a tool has interruptions. The SDK enters the tool again to resume it."""


@dataclass(frozen=True)
class Caller:
    """The tool call inside which an agent runs. A model wrote that agent's input."""

    id: str = ""
    prompts: Sequence[str] = ()
    """What the user wrote to the outermost agent."""


_caller: ContextVar[Caller | None] = ContextVar("interlock_caller", default=None)


@contextlib.contextmanager
def inside(caller: Caller) -> Iterator[None]:
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


def as_caller(context: Context, call_id: str) -> Caller:
    return Caller(_qualified(context, call_id), _prompts(context))


def _qualified(context: Context, call_id: str) -> str:
    """The SDK keeps ids apart within a run, however often it resumes. Runs differ in their input."""
    run = hashlib.sha256(json.dumps(_user_texts(context)).encode()).hexdigest()[:16]
    own = f"{run}:{call_id}"
    caller = _caller.get()
    return f"{caller.id}/{own}" if caller and caller.id else own


def _prompts(context: Context) -> Sequence[str]:
    if caller := _caller.get():
        return caller.prompts
    return () if _sdk.is_delegated() else [text for text in _user_texts(context) if text]


def _user_texts(context: Context) -> list[str]:
    items: list[Any] = context.turn_input
    return [_text(item["content"]) for item in items if item.get("role") == "user"]


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part.get("type") == "input_text")


def outage_behind(error: BaseException | None) -> Exception | None:
    """The error among these causes that says that the server gave no answer."""
    if error is None or isinstance(error, ServerError | Unrecorded):
        return error
    return outage_behind(error.__cause__)


class Calls(Adapter[Context]):
    pauses: ClassVar[Pauses] = (AgentPaused,)

    def _default_task(self, context: Context) -> Sequence[str]:
        return _prompts(context)

    async def _waits_for(self, context: Context, calls: Sequence[ToolCall]) -> PendingApproval | None:
        """Open each approval that these calls need, and return the first that is unanswered."""
        pending = []
        for call in calls:
            if paused := await self._foresee(context, replace(call, id=_qualified(context, call.id))):
                pending.append(pending_approval(call, paused))
        return next(iter(pending), None)

    async def _make(
        self, context: Context, call: ToolCall, execute: Callable[[dict[str, Any]], Awaitable[object]]
    ) -> Reply:
        caller = as_caller(context, call.id)

        async def execute_inside(arguments: dict[str, Any]) -> object:
            with inside(caller):
                return await execute(arguments)

        try:
            return await self._guard_async(context, replace(call, id=caller.id), execute_inside)
        except Paused as paused:
            # The host has approved this call, or all of the tool's, and the SDK will not pause for it.
            log.warning("%s did not run: it waits for approval %s", call.name, paused.approval_id)
            return Reply(str(paused), is_notice=True, failed=True)
