"""The steps that a run's logic asks for.

That logic is written once, as generators that do no I/O. The sync and asyncio
clients perform each step and send back its result, or throw in its error.
"""

from __future__ import annotations

import random
import time
import uuid
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from interlock._errors import ServerError

T = TypeVar("T")


@dataclass(frozen=True)
class Send:
    method: str
    request: Message
    timeout: float


@dataclass(frozen=True)
class Sleep:
    seconds: float


@dataclass(frozen=True)
class Execute:
    function: Callable[[], Any]

    def now(self) -> Any:
        """Call the function. A generator does its work only as it is read, so read it too."""
        try:
            value = self.function()
        except StopIteration as error:  # which can pass through neither a flow nor a future
            raise RuntimeError("the function raised StopIteration") from error
        return list(value) if isinstance(value, Iterator) else value


Step = Send | Sleep | Execute
Flow = Generator[Step, Any, T]


def request_id() -> str:
    """A UUIDv7 as 32 hex digits: the time in milliseconds, then 74 random bits.

    The time puts new ids side by side in the ledger's index, where random ones would
    each dirty a page. The random bits keep apart agents that share one identity.
    """
    milliseconds = time.time_ns() // 1_000_000
    # After the digit that gives the version, a UUIDv4 and a UUIDv7 are alike.
    return f"{milliseconds:012x}7{uuid.uuid4().hex[13:]}"


@dataclass(frozen=True)
class Caller:
    """How long a call may take, and how often it is sent again."""

    timeout: float
    retries: int

    def __post_init__(self) -> None:
        if not self.timeout > 0 or self.retries < 0:
            raise ValueError("timeout must be positive, and retries must not be negative")

    def call(self, method: str, request: Message) -> Flow[Any]:
        """Make a call that records. Only a lost reply is retried, with the same request id."""
        attempt = 0
        while True:
            try:
                response = yield Send(method, request, self.timeout)
            except grpc.RpcError as failure:
                error = ServerError.of(method, failure)
                if not error.lost or attempt == self.retries:
                    raise error from failure
            else:
                if attempt == 0 and method == "Authorize" and response.replayed:
                    raise ServerError("Interlock replayed a decision that this client had not asked for")
                return response
            yield Sleep(min(0.25 * 2**attempt, 4) * random.uniform(0.8, 1.2))
            attempt += 1
