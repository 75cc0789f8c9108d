"""A server that is down, slow or strange, as a proxy plays it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from typing import Any

import grpc
import pytest
from harness import Fault, Proxy, Server

import interlock
from interlock.v1 import service_pb2 as pb


@pytest.fixture
def client(proxy: Proxy) -> Iterator[interlock.Client]:
    with interlock.Client(proxy.address, retries=1, timeout=60) as opened:
        yield opened


def failing(status: grpc.StatusCode, *, delivered: bool = False) -> Fault:
    def fault(forward: Callable[[], bytes], context: grpc.ServicerContext) -> bytes:
        if delivered:
            forward()
        context.abort(status, "injected")

    return fault


def answering(**fields: Any) -> Fault:
    return lambda *_: pb.AuthorizeResponse(**fields).SerializeToString()


DOWN = failing(grpc.StatusCode.UNAVAILABLE)
LOST = failing(grpc.StatusCode.UNAVAILABLE, delivered=True)


@pytest.mark.parametrize(
    "faults",
    [
        [DOWN, DOWN],
        [LOST, LOST],
        [failing(grpc.StatusCode.INTERNAL)],
        [lambda *_: b"\xff not protobuf"],
        [answering()],
        [answering(verdict=99, decision_id="d")],
        [answering(verdict="VERDICT_ALLOW")],
        [answering(verdict="VERDICT_ALLOW", decision_id="d", replayed=True)],
    ],
    ids=["down", "lost", "error", "garbage", "empty", "unknown verdict", "no decision", "another's replay"],
)
def test_with_no_clear_allow_nothing_runs(
    proxy: Proxy, client: interlock.Client, faults: list[Fault]
) -> None:
    proxy.faults["Authorize"] = list(faults)
    with client.run("conformance") as run, pytest.raises((interlock.ServerError, interlock.Refused)):
        run.call("echo", lambda: pytest.fail("it ran"))
    assert proxy.calls.count("Authorize") == len(faults)


def test_a_slow_server_runs_nothing(proxy: Proxy) -> None:
    release = threading.Event()
    proxy.faults["Authorize"] = [lambda forward, _: forward() if release.wait(60) else b""]
    with interlock.Client(proxy.address, timeout=3, retries=0) as client, client.run("conformance") as run:
        with pytest.raises(interlock.ServerError, match="DEADLINE_EXCEEDED"):
            run.call("echo", lambda: pytest.fail("it ran"))
        release.set()


def test_lost_replies_run_the_tool_once(server: Server, proxy: Proxy, client: interlock.Client) -> None:
    def passed(forward: Callable[[], bytes], _: object) -> bytes:
        return forward()

    proxy.faults = {method: [LOST] for method in ("StartRun", "AwaitApproval", "RecordOutcome", "FinishRun")}
    proxy.faults["Authorize"] = [LOST, passed, LOST]
    proxy.faults["AwaitApproval"].append(failing(grpc.StatusCode.CANCELLED))
    ran = []
    with client.run("conformance") as run:
        server.answer_soon(run.id, approve=True)
        run.call("pay", lambda **given: ran.append(given), {"to": "ada", "amount": 500})
    assert not any(proxy.faults.values())
    assert ran == [{"to": "ada", "amount": 500}]
    assert len(server.recorded(run.id, "decision")) == 2
    assert server.outcomes(run.id) == ["EXECUTED"]


@pytest.mark.parametrize("fault", [DOWN, LOST], ids=["down", "lost"])
@pytest.mark.parametrize("call_again", [True, False])
def test_an_outcome_is_owed_until_it_is_recorded(
    server: Server, proxy: Proxy, client: interlock.Client, fault: Fault, call_again: bool
) -> None:
    proxy.faults["RecordOutcome"] = [fault, fault]
    with client.run("conformance") as run:
        with pytest.raises(interlock.Unrecorded, match="backup ran"):
            run.call("backup", lambda: "unscreened")
        if call_again:
            run.call("migrate", lambda: None)
    assert run.fallback is None
    assert server.outcomes(run.id) == ["EXECUTED"] * (1 + call_again)


def test_a_human_is_reached_when_the_server_is_gone(proxy: Proxy, client: interlock.Client) -> None:
    handed: list[interlock.Fallback] = []

    def work() -> None:
        with client.run("conformance", on_fallback=handed.append) as run:
            proxy.stop()
            run.call("echo", lambda: pytest.fail("it ran"))

    with pytest.raises(interlock.ServerError, match=r"(?s)Authorize.*hint: check that `interlock serve`"):
        work()
    [fallback] = handed
    assert "this is unrecorded" in fallback.message


def test_leaving_a_keyed_run_sends_what_it_owes(
    server: Server, proxy: Proxy, client: interlock.Client
) -> None:
    proxy.faults["RecordOutcome"] = [DOWN, DOWN]
    with pytest.raises(interlock.Unrecorded), client.run("conformance", key="owes") as run:
        run.call("echo", lambda: "done")
    assert server.outcomes(run.id) == ["EXECUTED"]
    assert "FinishRun" not in proxy.calls


@pytest.mark.parametrize(
    "options",
    [
        {"key": ""},
        {"principal": "ada"},
        {"principal": {"limit": float("nan")}},
        {"payload": b'{"alerts": []}'},
    ],
)
def test_what_cannot_be_sent_opens_no_run(proxy: Proxy, client: interlock.Client, options: Any) -> None:
    with pytest.raises(interlock.ArgumentError, match="hint: "), client.run("conformance", **options):
        pass
    assert proxy.calls == []
