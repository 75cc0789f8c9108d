"""What the adapters of all frameworks share: one guarded tool call in a conversation.

An adapter keeps nothing that a new process would need. Each call finds its run by the
conversation's key, and the server knows the call by its id.

Each adapter is a package with the same files: `_interlock` has its subclass of `Adapter`, `_history`
finds a call's id and the user's prompts, `_calls` makes a call, and `_results` turns a result into
data and back. What a framework keeps private is reached only in `_private`.
"""

from __future__ import annotations

import math
import time
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypedDict, TypeVar

from interlock._binding import Call, Pauses
from interlock._conversation import Conversation, inherited, inside
from interlock._drive import drive, drive_async
from interlock._errors import ArgumentError, OutcomeUnknown, Paused, Refused, ToolError, Withheld, log
from interlock._permits import Grounds, run_has_expired
from interlock._run import BaseRun, Object, start
from interlock._steps import Flow, T
from interlock._sync import Client
from interlock.v1.decision_pb2 import VERDICT_ALLOW
from interlock.v1.service_pb2 import AuthorizeResponse

Context = TypeVar("Context")
"""What a framework knows of a tool call. The options that are functions are given it."""


@dataclass(frozen=True)
class ToolCall:
    """A call as a framework has it."""

    id: str
    """The same when its step is run again, and that of no other call in the conversation."""
    name: str
    arguments: Mapping[str, object]


@dataclass(frozen=True)
class Reply:
    """What a model may be told of a call."""

    value: Any
    """The sanitized result or error, or else text that says why there is none."""
    is_notice: bool = False
    """Whether it is such text, which has not the shape of what the tool returns."""
    failed: bool = False
    """Whether it is a notice of a refusal, an unknown outcome or an earlier error."""
    repeated: bool = False
    """Whether it is the result of an earlier execution, from the ledger."""
    note: str = ""
    """That of a `Noted` result."""

    @classmethod
    def cannot_pause(cls, call: ToolCall, paused: Paused) -> Reply:
        """The notice for a call that needs approval where its framework has no pause."""
        log.warning("%s could not pause for: interlock approvals approve %s", call.name, paused.approval_id)
        return cls(str(paused), is_notice=True, failed=True)


class PendingApproval(TypedDict):
    """What a paused agent tells its host. It is plain data, so that a checkpoint can hold it."""

    approval_id: str
    action: str
    reasons: list[str]
    expires_at: str


def pending_approval(call: ToolCall, paused: Paused) -> PendingApproval:
    return PendingApproval(
        approval_id=paused.approval_id,
        action=call.name,
        reasons=[reason.message for reason in paused.refusal.decision.reasons],
        expires_at=paused.expires_at.isoformat(),
    )


def schema_defaults(properties: Mapping[str, Any]) -> dict[str, Any]:
    """What a JSON Schema says that a tool assumes. It is sent, so that the tool gets what was judged."""
    specs = properties.items()
    return {name: s["default"] for name, s in specs if isinstance(s, dict) and s.get("default") is not None}


class Adapter(Generic[Context]):
    """Guards the tool calls of any number of conversations, in any thread or event loop.

    Its methods are for the package of each adapter. Its attributes are for it alone.
    """

    _pauses: ClassVar[Pauses] = ()
    _key_hint: ClassVar[str] = "pass key= to Interlock"

    def __init__(
        self,
        pack: str,
        *,
        principal: Object | Callable[[Context], Object | None] | None = None,
        key: str | Callable[[Context], str] | None = None,
        task: str | Sequence[str] | Callable[[Context], str | Sequence[str]] | None = None,
        grounds: Grounds | Callable[[Context], Grounds] | None = None,
        wait: bool | float = False,
        unguarded: Collection[str] = (),
        client: Client | None = None,
    ) -> None:
        """Each of `principal`, `key`, `task` and `grounds` can be a function of the call's context.

        An agent that runs inside a guarded tool has that call's key and task by default.

        Args:
            pack: The name of the policy.
            principal: For whom the agent acts.
            key: Names the conversation. By default, the framework's own id for it.
            task: What the user asked for, or each of their prompts. By default, the user's messages.
            grounds: What each proposal cites, for packs that ask.
            wait: Whether, or for how many seconds, a call waits for approval before the agent pauses.
            unguarded: The names of tools that cannot be guarded, such as "web_search", and may be
                used all the same. Any other such tool is an `ArgumentError`.
            client: By default, one that the environment describes.
        """
        self._pack, self._wait, self._client = pack, wait, client or Client()
        self._principal, self._key, self._task, self._grounds = principal, key, task, grounds
        self._unguarded = frozenset([unguarded] if isinstance(unguarded, str) else unguarded)
        # The runs that have outcomes which the server has not acknowledged, by key.
        self._owing: dict[str, list[BaseRun]] = {}

    def _default_key(self, context: Context) -> str | None:
        """The framework's id for the conversation, if it has one."""
        raise NotImplementedError

    def _default_task(self, context: Context) -> Sequence[str]:
        """What the user wrote so far, the oldest first. Nothing that a model or a tool wrote."""
        raise NotImplementedError

    def _is_unguarded(self, name: str) -> bool:
        return name in self._unguarded

    def _require_unguarded(self, name: str, why: str) -> None:
        """Refuse a tool that cannot be guarded, unless the user has named it."""
        if not self._is_unguarded(name):
            raise ArgumentError(
                f"Interlock cannot guard {name}: {why}\n"
                f"hint: use a function tool in its place, or accept that with unguarded=[{name!r}]"
            )

    def _conversation(self, context: Context) -> Conversation:
        outer = inherited() if self._key is None or self._task is None else None
        if self._key is not None:
            key = _resolve(self._key, context)
        else:
            key = (outer and outer.key) or self._default_key(context) or ""
            if not key:
                raise ArgumentError(f"the conversation has no id\nhint: {self._key_hint}")
        if not isinstance(key, str):  # most often a None, which would give each call a run of its own
            raise ArgumentError(f"the key must be text, not {type(key).__name__}")
        if self._task is not None:
            task = _resolve(self._task, context)
        else:
            task = outer.task if outer else self._default_task(context)
        return Conversation(key, [task] if isinstance(task, str) else task)

    def _guard(self, context: Context, call: ToolCall, execute: Callable[[dict[str, Any]], object]) -> Reply:
        """Make a call. `execute` is given a copy of the arguments that were judged.

        It returns the tool's result, or a `Failure`. This raises `Paused`, the tool's own error
        or a `ToolError` in its place, and the errors that mean that the server gave no answer.
        """
        conversation = self._conversation(context)

        def invoke(**arguments: Any) -> object:
            with inside(conversation):
                return execute(arguments)

        return drive(self._flow(context, conversation, call, invoke), self._client._send)

    async def _guard_async(
        self,
        context: Context,
        call: ToolCall,
        execute: Callable[[dict[str, Any]], Awaitable[object]],
        *,
        on_reentry: Callable[[], object] | None = None,
    ) -> Reply:
        """As `_guard`. `on_reentry` is called before a tool that has paused by itself is entered again."""
        conversation = self._conversation(context)

        async def invoke(**arguments: Any) -> object:
            with inside(conversation):
                return await execute(arguments)

        flow = self._flow(context, conversation, call, invoke, on_reentry)
        return await drive_async(flow, self._client._send_async)

    async def _pending(
        self, context: Context, call: ToolCall, *, may_wait: bool = True
    ) -> PendingApproval | None:
        """Say what a call must pause for, to a framework that asks that before it runs the tool."""
        flow = self._pending_flow(context, call, may_wait and self._wait)
        paused = await drive_async(flow, self._client._send_async)
        return pending_approval(call, paused) if paused else None

    async def _is_allowed_outright(self, context: Context, call: ToolCall) -> bool:
        """Whether a new call like this one would need no approval. No decision is recorded."""
        return await drive_async(self._outright_flow(context, call), self._client._send_async)

    def _flow(
        self,
        context: Context,
        conversation: Conversation,
        call: ToolCall,
        invoke: Callable[..., object],
        on_reentry: Callable[[], object] | None = None,
    ) -> Flow[Reply]:
        try:
            frozen = Call.of(call.name, invoke, call.arguments, call.id, self._pauses)
        except ArgumentError as error:
            return Reply(str(error), is_notice=True, failed=True)
        grounds = _resolve(self._grounds, context)
        try:
            run, decision = yield from self._ask(
                context, conversation, self._wait, lambda run, left: run._authorize(frozen, grounds, left)
            )
        except Paused:
            raise
        except (Refused, OutcomeUnknown) as refusal:
            return Reply(str(refusal), is_notice=True, failed=True)
        if decision.reenters and on_reentry:
            on_reentry()
        try:
            return (yield from _spend(run, frozen, decision))
        finally:
            self._keep_if_owing(conversation.key, [run])

    def _pending_flow(self, context: Context, call: ToolCall, wait: float) -> Flow[Paused | None]:
        try:
            frozen = Call.of(call.name, dict, call.arguments, call.id, ())
        except ArgumentError:
            return None  # the model is told when the call is made
        conversation = self._conversation(context)
        grounds = _resolve(self._grounds, context) or Grounds()
        try:
            _, paused = yield from self._ask(
                context, conversation, wait, lambda run, left: run._permits.foresee(frozen, grounds, left)
            )
        except Refused:
            return None
        return paused

    def _outright_flow(self, context: Context, call: ToolCall) -> Flow[bool]:
        try:
            unnamed = Call.of(call.name, dict, call.arguments, None, ())
        except ArgumentError:
            return False
        run = yield from self._open(context, self._conversation(context))
        foreseen = yield from run._permits.validate(unnamed, _resolve(self._grounds, context) or Grounds())
        return foreseen.verdict == VERDICT_ALLOW

    def _ask(
        self,
        context: Context,
        conversation: Conversation,
        wait: float,
        question: Callable[[BaseRun, float], Flow[T]],
    ) -> Flow[tuple[BaseRun, T]]:
        """Ask the conversation's run. If that has expired meanwhile, ask the next, within the same wait."""
        run = yield from self._open(context, conversation)
        until = time.monotonic() + (math.inf if wait is True else wait)
        try:
            return run, (yield from question(run, wait))
        except Refused as refused:
            if not run_has_expired(refused.refusal.decision):
                raise
        run = yield from self._open(context, conversation)
        return run, (yield from question(run, max(0, until - time.monotonic())))

    def _open(self, context: Context, conversation: Conversation) -> Flow[BaseRun]:
        yield from self._settle(conversation.key)
        started = yield from start(
            self._client._caller,
            self._pack,
            task=conversation.task,
            principal=_resolve(self._principal, context),
            key=conversation.key,
        )
        return BaseRun(self._client._caller, started, self._wait, None)

    def _settle(self, key: str) -> Flow[None]:
        owing = self._owing.pop(key, [])
        try:
            for run in owing:
                yield from run._outcomes.settle()
        finally:
            self._keep_if_owing(key, owing)

    def _keep_if_owing(self, key: str, runs: list[BaseRun]) -> None:
        if owing := [run for run in runs if run._outcomes.owed]:
            self._owing.setdefault(key, []).extend(owing)


def _spend(run: BaseRun, call: Call, decision: AuthorizeResponse) -> Flow[Reply]:
    try:
        result = yield from run._outcomes.spend(call, decision)
    except Withheld as withheld:
        return Reply(str(withheld), is_notice=True)
    except ToolError as error:
        if not decision.earlier.outcome:
            raise
        return Reply(str(error), is_notice=True, failed=True)
    return Reply(result.value, repeated=result.repeated, note=result.note)


Option = TypeVar("Option")


def _resolve(option: Option | Callable[[Context], Option], context: Context) -> Option:
    return option(context) if callable(option) else option
