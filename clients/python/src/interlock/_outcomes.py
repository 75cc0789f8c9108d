"""Executing an allowed call, and recording what comes of it."""

from __future__ import annotations

import contextlib
import json
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import grpc

from interlock._binding import Call
from interlock._errors import ArgumentError, ServerError, ToolError, Unrecorded, Withheld, explain, log
from interlock._labels import KnownLabels
from interlock._steps import Caller, Execute, Flow, request_id
from interlock._values import decode, encode, text
from interlock.v1 import decision_pb2 as decisions
from interlock.v1 import service_pb2 as service
from interlock.v1.call_pb2 import EarlierCall
from interlock.v1.evidence_pb2 import Withholding
from interlock.v1.pack_pb2 import Pack

Outcome: TypeAlias = decisions.Outcome.ValueType
Owed = dict[str, service.RecordOutcomeRequest]
"""Outcomes that the server has not acknowledged, by decision."""


@dataclass(frozen=True)
class Result:
    """What a model may see of a tool's result, and why it may not see the rest."""

    value: Any
    withholdings: Sequence[Withholding]
    decision_id: str
    # Neither is in the repr, which a host might hand to a model.
    shadow_verdict: decisions.Verdict.ValueType = field(default=decisions.VERDICT_UNSPECIFIED, repr=False)
    """What enforcing would have said, if only shadow mode allowed the call. It is for people."""
    shadow_reasons: Sequence[decisions.Reason] = field(default=(), repr=False)
    repeated: bool = False
    """Whether the call had run before under its id, so that this comes from the ledger."""
    note: str = field(default="", repr=False)
    """What an adapter recorded beside the result, screened."""


@dataclass(frozen=True)
class Failure:
    """What an adapter's function returns for an error that its framework has as a value."""

    content: object


@dataclass(frozen=True)
class Noted:
    """What an adapter's function returns to say what a result leaves out. The ledger keeps both."""

    content: object
    note: str


class Outcomes:
    """Executes the allowed calls of one run. They may overlap, in threads or tasks."""

    def __init__(self, caller: Caller, run_id: str, pack: Pack, labels: KnownLabels) -> None:
        self._caller, self._run_id, self._labels = caller, run_id, labels
        self._drops_causes = _guards_content(pack)
        self.owed: Owed = {}

    def spend(self, call: Call, decision: service.AuthorizeResponse) -> Flow[Result]:
        """Execute an allowed call, or return what came of it before. Add what shadow mode held back."""
        if decision.earlier.outcome:
            return _recall(call.action, decision.earlier)
        result = yield from self.execute(call, decision.decision_id)
        return replace(
            result, shadow_verdict=decision.shadow_verdict, shadow_reasons=tuple(decision.shadow_reasons)
        )

    def execute(self, call: Call, decision_id: str) -> Flow[Result]:
        """Spend an ALLOW: run the function once, and record whatever comes of it."""

        def report(outcome: Outcome, value: object) -> Flow[Result]:
            return self._report(call.action, decision_id, outcome, value)

        try:
            value = yield Execute(call.invoke)
        except GeneratorExit:
            raise
        except call.pauses as pause:
            # An outage in a sub-agent can pass for a pause, but it cut the tool short: that is unknown.
            if not isinstance(pause, ServerError | Unrecorded | ArgumentError):
                with contextlib.suppress(Unrecorded):  # it is owed, and the framework needs its exception
                    yield from report(decisions.OUTCOME_PAUSED, None)
            raise
        except Exception as error:
            raised = error
        except BaseException as interrupt:
            # Nobody knows how far it got. With an id, the server says so when the step is run again.
            if not call.id:
                with contextlib.suppress(Unrecorded, Withheld):
                    yield from report(decisions.OUTCOME_ERROR, type(interrupt).__name__)
            raise
        else:
            if isinstance(value, Failure):
                return (yield from report(decisions.OUTCOME_ERROR, value.content))
            return (yield from report(decisions.OUTCOME_EXECUTED, value))

        # This is outside the handler, so that no error below has the unscreened one as its context.
        message = "".join(traceback.format_exception_only(raised)).strip()
        shown = yield from report(decisions.OUTCOME_ERROR, message)
        if shown.value == message and not (self._drops_causes and _has_causes(raised)):
            raise raised
        screened = ToolError(f"{call.action} failed: {shown.value}")
        screened.original = raised
        raise screened

    def _report(self, action: str, decision_id: str, outcome: Outcome, value: object) -> Flow[Result]:
        request = service.RecordOutcomeRequest(
            run_id=self._run_id, decision_id=decision_id, outcome=outcome, request_id=request_id()
        )
        if isinstance(value, Noted):
            request.note = value.note
            value = value.content
        try:
            if value is not None:
                request.result.CopyFrom(encode(value, exact=False))
        except Exception as error:
            request.note = _left_out(error)
        try:
            response = yield from self._record(request)
        except ServerError as error:
            raise Unrecorded(f"{action} ran, but that is not recorded yet: {error}") from error
        return _shown(action, decision_id, outcome, response)

    def _record(self, request: service.RecordOutcomeRequest) -> Flow[service.RecordOutcomeResponse]:
        """Record an outcome, with less of its result each time that the server will not take that."""
        try:
            response: service.RecordOutcomeResponse = yield from self._caller.call("RecordOutcome", request)
        except BaseException as error:
            if isinstance(error, ServerError) and _rejects_content(error) and _lighten(request, error):
                return (yield from self._record(request))
            self.owed[request.decision_id] = request
            raise
        self._labels.learn(response.progress)
        return response

    def settle(self) -> Flow[None]:
        """Send again the outcomes that the server has not acknowledged."""
        for decision_id in list(self.owed):
            if request := self.owed.pop(decision_id, None):
                try:
                    yield from self._record(request)
                except ServerError as error:
                    if error.code not in ("OUTCOME_RECORDED", "RUN_UNKNOWN"):
                        raise
                    self.owed.pop(decision_id, None)


def _recall(action: str, earlier: EarlierCall) -> Result:
    """End a call that has run before as it ended then."""
    if earlier.result_gone:
        raise Withheld(f"{action} {_ended(earlier.outcome)} earlier, and its result was not kept.")
    result = _shown(action, earlier.decision_id, earlier.outcome, earlier)
    if earlier.outcome == decisions.OUTCOME_ERROR:
        raise ToolError(f"{action} failed: {result.value}")
    return replace(result, repeated=True)


def _shown(
    action: str, decision_id: str, outcome: Outcome, view: service.RecordOutcomeResponse | EarlierCall
) -> Result:
    """Return the server's view of a result, or raise if there is nothing of it to show."""
    reasons = [w.reason for w in view.withholdings if w.rejected]
    shown = decode(view.result)
    if any(reason.code == "RESULT_WITHHELD" and reason.field == "result" for reason in reasons):
        if outcome == decisions.OUTCOME_EXECUTED:
            raise Withheld(shown)
        return Result(shown, view.withholdings, decision_id)
    if (view.note and shown is None) or (reasons and not shown):
        headline = f"{action} {_ended(outcome)}, but its result is withheld. {view.note}"
        raise Withheld(explain(headline.strip(), reasons))
    if reasons:
        log.warning("%s", explain(f"Part of the result of {action} is withheld.", reasons))
    return Result(shown, view.withholdings, decision_id, note=view.note)


def _ended(outcome: Outcome) -> str:
    return "ran" if outcome == decisions.OUTCOME_EXECUTED else "failed"


def _lighten(request: service.RecordOutcomeRequest, error: ServerError) -> bool:
    """Send a result as JSON, in which small values take less room, and failing that leave it out."""
    if request.HasField("result") and error.code != "REQUEST_INVALID":
        request.result_json = json.dumps(decode(request.result), ensure_ascii=False, separators=(",", ":"))
    elif request.HasField("result") or request.result_json:
        request.result_json, request.note = "", _left_out(error)
    else:
        return False
    request.ClearField("result")
    request.request_id = request_id()
    return True


def _guards_content(pack: Pack) -> bool:
    """Whether a pack redacts, marks or has result rules. The server never sees an error's causes."""
    actions = (*pack.actions, *pack.action_patterns)
    return bool(pack.redacts) or "flagged" in pack.labels or any(a.has_result_rules for a in actions)


def _has_causes(error: Exception) -> bool:
    """Whether a traceback would show other errors with it: a cause, a context or a group's members."""
    return traceback.format_exception(error, limit=0) != traceback.format_exception_only(error)


def _rejects_content(error: ServerError) -> bool:
    if error.code:
        return error.code in ("LIMIT_EXCEEDED", "REQUEST_INVALID")
    return error.status == grpc.StatusCode.RESOURCE_EXHAUSTED  # from gRPC itself


def _left_out(error: Exception) -> str:
    return text(f"It could not be sent: {error}"[:1000], exact=False)
