"""One guarded call: authorize it, wait for approval, execute it, and record the outcome."""

from __future__ import annotations

import contextlib
import logging
import math
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import grpc

from interlock._binding import Call
from interlock._errors import Refusal, Refused, ServerError, ToolError, Unrecorded, Withheld, explain
from interlock._steps import Caller, Execute, Flow, Send, Sleep, request_id
from interlock._values import decode, encode, text
from interlock.v1 import decision_pb2 as decisions
from interlock.v1 import service_pb2 as service
from interlock.v1.evidence_pb2 import Withholding
from interlock.v1.label_pb2 import Label
from interlock.v1.pack_pb2 import Pack

log = logging.getLogger("interlock")

# A wait is renewed this often, so that a connection that died in silence is noticed.
_POLL_SECONDS = 30


@dataclass(frozen=True, kw_only=True)
class Grounds:
    """What a proposal says besides its arguments, for packs that ask."""

    rationale: str = ""
    evidence_ids: Sequence[str] = ()
    runbook_id: str = ""
    target: str | None = None
    """The run's module by default."""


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


class Guard:
    """Guards the calls of one run. They may overlap, in threads or tasks."""

    def __init__(self, caller: Caller, run_id: str, module: str, pack: Pack) -> None:
        self._caller, self._run_id, self._module = caller, run_id, module
        self._drops_causes = _guards_content(pack)
        # Approvals that were still pending when a call stopped waiting, by exact action.
        self._pending: dict[tuple[str, str, bytes], str] = {}
        # Outcomes that the server has not acknowledged, by decision.
        self._owed: dict[str, service.RecordOutcomeRequest] = {}
        # Those that any reply has listed, by name.
        self.labels: dict[str, Label] = {}

    def learn_labels(self, progress: decisions.Progress) -> None:
        """Replies come in any order, but labels only grow, and only one that is in doubt gives way."""
        for label in progress.labels:
            known = self.labels.setdefault(label.name, label)
            if known.in_doubt and not label.in_doubt:
                self.labels[label.name] = label

    def authorize(self, call: Call, grounds: Grounds, wait: float) -> Flow[service.AuthorizeResponse]:
        """Return the decision that allows the call, or raise."""
        yield from self.settle()
        proposal = decisions.Proposal(
            action=call.action,
            arguments=call.arguments,
            target=self._module if grounds.target is None else grounds.target,
            rationale=grounds.rationale,
            evidence_ids=grounds.evidence_ids,
            runbook_id=grounds.runbook_id,
        )
        exact = (proposal.action, proposal.target, call.arguments.SerializeToString(deterministic=True))
        decision = yield from self._ask(proposal, self._pending.pop(exact, ""))
        until = time.monotonic() + (math.inf if wait is True else wait)
        awaited = ""
        # Spending an approval opens a new one if another rule has begun to ask.
        while decision.verdict == decisions.VERDICT_NEEDS_APPROVAL and decision.approval_id != awaited:
            if not wait:
                break
            awaited = decision.approval_id
            yield from self._await(decision, until - time.monotonic())
            decision = yield from self._ask(proposal, awaited)
        if decision.verdict == decisions.VERDICT_NEEDS_APPROVAL:
            self._pending[exact] = decision.approval_id
        if decision.verdict != decisions.VERDICT_ALLOW or not decision.decision_id:
            raise Refused(Refusal.of(call.action, decision))
        return decision

    def spend(self, call: Call, allowed: service.AuthorizeResponse) -> Flow[Result]:
        """Execute an allowed call, and add to its result what shadow mode held back."""
        result = yield from self.execute(call.action, allowed.decision_id, call.invoke)
        return replace(
            result, shadow_verdict=allowed.shadow_verdict, shadow_reasons=tuple(allowed.shadow_reasons)
        )

    def _ask(self, proposal: decisions.Proposal, approval_id: str) -> Flow[service.AuthorizeResponse]:
        request = service.AuthorizeRequest(
            run_id=self._run_id, proposal=proposal, approval_id=approval_id, request_id=request_id()
        )
        decision: service.AuthorizeResponse = yield from self._caller.call("Authorize", request)
        self.learn_labels(decision.progress)
        return decision

    def _await(self, decision: service.AuthorizeResponse, seconds: float) -> Flow[None]:
        """Wait until the approval is answered or the time is up, even while the server restarts."""
        log.warning("waiting for an operator: interlock approvals approve %s", decision.approval_id)
        lifetime = decision.approval_expires_at.seconds - time.time() + self._caller.timeout
        deadline = time.monotonic() + min(seconds, lifetime)
        request = service.AwaitApprovalRequest(approval_id=decision.approval_id)
        while (left := deadline - time.monotonic()) > 0:
            try:
                yield Send("AwaitApproval", request, min(left, _POLL_SECONDS))
                return
            except grpc.RpcError as failure:
                if not (error := ServerError.of("AwaitApproval", failure)).lost:
                    raise error from failure
            yield Sleep(min(0.5, max(0, deadline - time.monotonic())))

    def execute(self, action: str, decision_id: str, function: Callable[[], Any]) -> Flow[Result]:
        """Spend an ALLOW: run the function once, and record whatever comes of it."""
        try:
            value = yield Execute(function)
        except GeneratorExit:
            raise
        except Exception as error:
            raised = error
        except BaseException as interrupt:
            with contextlib.suppress(Unrecorded, Withheld):
                yield from self._report(
                    action, decision_id, decisions.OUTCOME_ERROR, type(interrupt).__name__
                )
            raise
        else:
            return (yield from self._report(action, decision_id, decisions.OUTCOME_EXECUTED, value))

        # This is outside the handler, so that no error below has the unscreened one as its context.
        message = "".join(traceback.format_exception_only(raised)).strip()
        shown = yield from self._report(action, decision_id, decisions.OUTCOME_ERROR, message)
        if shown.value == message and not (self._drops_causes and _has_causes(raised)):
            raise raised
        screened = ToolError(f"{action} failed: {shown.value}")
        screened.original = raised
        raise screened

    def _report(
        self, action: str, decision_id: str, outcome: decisions.Outcome.ValueType, value: object
    ) -> Flow[Result]:
        request = service.RecordOutcomeRequest(
            run_id=self._run_id, decision_id=decision_id, outcome=outcome, request_id=request_id()
        )
        try:
            if value is not None:
                request.result.CopyFrom(encode(value, exact=False))
        except Exception as error:
            request.note = _left_out(error)
        try:
            response = yield from self._record(request)
        except ServerError as error:
            raise Unrecorded(f"{action} ran, but that is not recorded yet: {error}") from error

        reasons = [w.reason for w in response.withholdings if w.rejected]
        shown = decode(response.result)
        if any(reason.code == "RESULT_WITHHELD" and reason.field == "result" for reason in reasons):
            if outcome == decisions.OUTCOME_EXECUTED:
                raise Withheld(shown)
            return Result(shown, response.withholdings, decision_id)
        if request.note or (reasons and not shown):
            ended = "ran" if outcome == decisions.OUTCOME_EXECUTED else "failed"
            raise Withheld(
                explain(f"{action} {ended}, but its result is withheld. {response.note}".strip(), reasons)
            )
        if reasons:
            log.warning("%s", explain(f"Part of the result of {action} is withheld.", reasons))
        return Result(shown, response.withholdings, decision_id)

    def _record(self, request: service.RecordOutcomeRequest) -> Flow[service.RecordOutcomeResponse]:
        """Record an outcome, without its result if the server will not take that."""
        try:
            response: service.RecordOutcomeResponse = yield from self._caller.call("RecordOutcome", request)
        except BaseException as error:
            if isinstance(error, ServerError) and _rejects_content(error) and request.HasField("result"):
                request.ClearField("result")
                request.note, request.request_id = _left_out(error), request_id()
                return (yield from self._record(request))
            self._owed[request.decision_id] = request
            raise
        self.learn_labels(response.progress)
        return response

    def settle(self) -> Flow[None]:
        """Send again the outcomes that the server has not acknowledged."""
        for decision_id in list(self._owed):
            if request := self._owed.pop(decision_id, None):
                try:
                    yield from self._record(request)
                except ServerError as error:
                    if error.code != "OUTCOME_RECORDED":
                        raise
                    self._owed.pop(decision_id, None)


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
