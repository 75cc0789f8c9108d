"""A run from its start to its finish: what the sync and asyncio runs share."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from google.protobuf.struct_pb2 import Struct

from interlock._binding import Call
from interlock._errors import ArgumentError, ServerError, Withheld, log
from interlock._labels import KnownLabels
from interlock._outcomes import Outcomes
from interlock._permits import Grounds, Permits
from interlock._steps import Caller, Execute, Flow, request_id
from interlock._values import decode_object, encode, text
from interlock.v1 import service_pb2 as service
from interlock.v1.evidence_pb2 import Incident
from interlock.v1.label_pb2 import Label

Object = Mapping[str, object]
Events = Iterable[Object]
GroundsOf = Callable[[dict[str, Any]], Grounds]

# The most of a task that the server keeps.
_TASK_BYTES = 256 * 1024


@dataclass(frozen=True)
class Fallback:
    """The call for a human that ends an unfinished run."""

    message: str
    """What is undone."""
    action: str = ""
    """The pack's fallback action. Empty if it has none, or if the server could not be asked."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    decision_id: str = ""


def start(
    caller: Caller,
    pack: str,
    *,
    task: str | Sequence[str],
    principal: Object | None,
    key: str | None,
    events: Events = (),
    payload: Object | None = None,
    module: str = "",
    incident_id: str = "",
) -> Flow[service.StartRunResponse]:
    if key == "":  # most often an id that is missing, and each request would get a fresh run
        raise ArgumentError("the key is empty\nhint: give the conversation's id, or leave key out")
    incident = Incident(
        incident_id=incident_id,
        module=module,
        events=_structs(events),
        payload=_object("payload", payload, exact=False),
    )
    request = service.StartRunRequest(
        pack=pack,
        task=task if isinstance(task, str) else "",
        prompts=() if isinstance(task, str) else _latest(task or ()),
        principal=_object("principal", principal, exact=True),
        key=key or "",
        incident=incident,
        request_id=request_id(),
    )
    started: service.StartRunResponse = yield from caller.call("StartRun", request)
    return started


def _latest(prompts: Sequence[str]) -> list[str]:
    """Leave out the earlier prompts that no task has room for, or they could overfill every request."""
    latest: list[str] = []
    room = _TASK_BYTES
    for prompt in reversed(prompts):
        room -= len(prompt)  # which is no more than its bytes
        if room < 0 and latest:
            break
        latest.append(text(prompt, exact=False))
    return latest[::-1]


def _structs(events: Events) -> list[Struct]:
    return [encode(dict(event), exact=False).struct_value for event in events]


def _object(name: str, value: object, *, exact: bool) -> Struct | None:
    if value is None:
        return None
    hint = "hint: pass a dict of plain data; parse JSON text first"
    try:
        encoded = encode(value, exact=exact)
    except ValueError as error:
        raise ArgumentError(f"the {name} cannot be sent as JSON: {error}\n{hint}") from error
    if not encoded.HasField("struct_value"):
        raise ArgumentError(f"the {name} must be a mapping, not {type(value).__name__}\n{hint}")
    return encoded.struct_value


class BaseRun:
    def __init__(
        self,
        caller: Caller,
        started: service.StartRunResponse,
        wait: float,
        on_fallback: Callable[[Fallback], object] | None,
    ) -> None:
        self.id = started.run_id
        self.resumed = started.resumed
        """Whether the run was open already, under its key."""
        self.started = started
        """The server's answer to StartRun: the pack, and the evidence that a model may see."""
        self.fallback: Fallback | None = None
        """Set once the run has finished, if it was not complete."""
        self._caller, self._wait, self._on_fallback = caller, wait, on_fallback
        self._labels = KnownLabels()
        self._labels.learn(started.progress)
        self._permits = Permits(caller, started.run_id, started.bundle.module, self._labels)
        self._outcomes = Outcomes(caller, started.run_id, started.pack, self._labels)
        self._finished = False

    @property
    def labels(self) -> dict[str, Label]:
        """The run's labels by name, as of the latest reply. Each says which call gave it."""
        return self._labels.by_name.copy()

    def _authorize(
        self, call: Call, grounds: Grounds | GroundsOf | None, wait: float | None
    ) -> Flow[service.AuthorizeResponse]:
        if callable(grounds):
            grounds = grounds(decode_object(call.arguments))
        yield from self._outcomes.settle()
        seconds = self._wait if wait is None else wait
        return (yield from self._permits.authorize(call, grounds or Grounds(), seconds))

    def _add_evidence(self, events: Events, payload: Object | None) -> Flow[service.AddEvidenceResponse]:
        request = service.AddEvidenceRequest(
            run_id=self.id,
            events=_structs(events),
            payload=_object("payload", payload, exact=False),
            request_id=request_id(),
        )
        added: service.AddEvidenceResponse = yield from self._caller.call("AddEvidence", request)
        self._labels.learn(added.progress)
        return added

    def _finish(self, note: str) -> Flow[Fallback | None]:
        if self._finished:
            return self.fallback
        try:
            yield from self._outcomes.settle()
            request = service.FinishRunRequest(run_id=self.id, note=note, request_id=request_id())
            response: service.FinishRunResponse = yield from self._caller.call("FinishRun", request)
        except ServerError as error:
            if error.code == "RUN_CLOSED":  # an operator cancelled it
                self._finished = True
                return self.fallback
            if self.fallback is None:  # a human must be reached even when the server cannot be
                self.fallback = Fallback(
                    f"run {self.id} could not be finished, and this is unrecorded: {error}"
                )
                yield from self._hand_over(self.fallback)
            raise
        self._labels.learn(response.progress)
        self._finished, self.fallback = True, None
        if response.HasField("fallback"):
            issued = response.fallback
            arguments = decode_object(issued.proposal.arguments)
            self.fallback = Fallback(issued.message, issued.proposal.action, arguments, issued.decision_id)
            yield from self._hand_over(self.fallback)
        return self.fallback

    def _hand_over(self, fallback: Fallback) -> Flow[None]:
        if self._on_fallback is None:
            log.warning("run %s needs a human: %s", self.id, fallback.message)
            return
        handle = functools.partial(self._on_fallback, fallback)
        if fallback.decision_id:
            with contextlib.suppress(Withheld):
                yield from self._outcomes.execute(
                    Call(fallback.action, Struct(), handle), fallback.decision_id
                )
        else:
            yield Execute(handle)

    def _leave(self, keyed: bool, note: str = "") -> Flow[None]:
        """End the run's block. A keyed run stays open, but what it owes is in this process alone."""
        if not keyed:
            yield from self._finish(note)
        elif not self._finished:
            yield from self._outcomes.settle()

    def _abandon(self, keyed: bool, cause: BaseException) -> Flow[None]:
        """End the block on the way out of an exception, which no other may hide."""
        try:
            yield from self._leave(keyed, f"the host raised {type(cause).__name__}")
        except Exception:
            log.exception("run %s did not finish cleanly", self.id)
