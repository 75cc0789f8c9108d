"""The ways in which a guarded call can end without a result."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from datetime import datetime, timezone

import grpc
from google.rpc import error_details_pb2, status_pb2

from interlock.v1.decision_pb2 import VERDICT_NEEDS_APPROVAL, Reason
from interlock.v1.service_pb2 import AuthorizeResponse

log = logging.getLogger("interlock")


def explain(headline: str, reasons: Iterable[Reason]) -> str:
    """Word reasons for a model, one to a line."""
    lines = [f"- {r.code}: {r.message}" + (f" (hint: {r.hint})" if r.hint else "") for r in reasons]
    return "\n".join([headline, *lines])


class Refusal(str):
    """Why a tool did not run: text for the model, with the server's decision attached."""

    decision: AuthorizeResponse

    @classmethod
    def of(cls, action: str, decision: AuthorizeResponse) -> Refusal:
        why = "it needs approval" if decision.verdict == VERDICT_NEEDS_APPROVAL else "it was refused"
        refusal = cls(explain(f"{action} did not run: {why}.", decision.reasons))
        refusal.decision = decision
        return refusal

    @property
    def codes(self) -> list[str]:
        """The stable code of each reason."""
        return [reason.code for reason in self.decision.reasons]

    @property
    def needs_approval(self) -> bool:
        """Whether the same call can run once an operator approves it."""
        return self.decision.verdict == VERDICT_NEEDS_APPROVAL

    @property
    def retry_at(self) -> datetime | None:
        """When a budget will have room for the same call. None if waiting would not lift every reason."""
        reasons = self.decision.reasons
        if not all(reason.HasField("retry_at") for reason in reasons):
            return None
        return max((reason.retry_at.ToDatetime(timezone.utc) for reason in reasons), default=None)


class InterlockError(Exception):
    """The base of this package's errors."""


class Refused(InterlockError):
    """The server did not allow the action. The tool did not run."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal)
        self.refusal = refusal


class Paused(Refused):
    """The call waits for an operator. Make it again, in any process, once the approval is answered."""

    @property
    def approval_id(self) -> str:
        """What an operator approves or rejects."""
        return self.refusal.decision.approval_id

    @property
    def expires_at(self) -> datetime:
        """The call must be approved and made again by then."""
        return self.refusal.decision.approval_expires_at.ToDatetime(timezone.utc)


class OutcomeUnknown(InterlockError):
    """A call with this id was allowed before, and nothing says how it ended. It was not run again."""

    def __init__(self, message: str, decision_id: str = "") -> None:
        super().__init__(message)
        self.decision_id = decision_id
        """The ALLOW that has no outcome."""


class ArgumentError(InterlockError, ValueError):
    """What the host gave cannot be put to the server, so the tool did not run.

    An argument, a principal or a payload is not JSON, a conversation has no key or a call no id,
    or an adapter has met a tool that it cannot guard.
    """


class ServerError(InterlockError):
    """A call could not be decided. The tool did not run."""

    def __init__(
        self, message: str, status: grpc.StatusCode = grpc.StatusCode.UNKNOWN, code: str = ""
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        """The server's own code, such as PACK_UNKNOWN. Empty if it gave none."""

    @classmethod
    def of(cls, method: str, error: grpc.RpcError) -> ServerError:
        code = _code(error)
        message = f"Interlock could not answer {method}: {code or error.code().name}: {error.details()}"
        if error.code() == grpc.StatusCode.UNAVAILABLE and not code:
            message += "\nhint: check that `interlock serve` is running, the address, and the TLS settings"
        if code == "TOKEN_REQUIRED":
            message += "\nhint: set INTERLOCK_TOKEN to an agent's token from `interlock tokens create`"
        return cls(message, error.code(), code)

    @property
    def lost(self) -> bool:
        """Whether the reply was lost, so that the server may have recorded the call."""
        # A server that sees the deadline pass first resets the stream, which reads as CANCELLED.
        return self.status.name in ("UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED")


def _code(error: grpc.RpcError) -> str:
    # The stubs give trailers a type that they have in neither flavour of gRPC.
    trailers: Iterable[tuple[str, bytes]] = error.trailing_metadata() or ()  # type: ignore[assignment]
    info = error_details_pb2.ErrorInfo()
    for key, value in trailers:
        if key == "grpc-status-details-bin":
            for detail in status_pb2.Status.FromString(value).details:
                if detail.Unpack(info) and info.domain == "interlock":
                    return str(info.reason)
    return ""


class ToolError(InterlockError):
    """The tool raised an exception whose message or causes a model may not see, or failed earlier."""

    original: BaseException | None = None
    """That exception, if it was raised here. It is not chained: frameworks show tracebacks to models."""


class Withheld(InterlockError):
    """The tool ran and that is recorded, but nothing of its result may be shown."""


class Unrecorded(InterlockError):
    """The tool ran, but the server has not acknowledged it, so there is no sanitized result.

    The run sends the outcome again before its next call, and when it finishes.
    """
