"""Calls with an id that are cut short, and what the adapters share. cases.json has the rest."""

from __future__ import annotations

import asyncio
import contextvars
import threading
import uuid
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any

import grpc
import pytest
from harness import Proxy, Server

import interlock
from interlock._adapter import Adapter, Reply, ToolCall

PAY = ToolCall("a", "pay", {"to": "ada", "amount": 500})


class Question(Exception):
    pass


def adapter(address: str, **options: Any) -> Adapter[None]:
    client = interlock.Client(address, retries=0, timeout=60)
    options.setdefault("key", uuid.uuid4().hex)
    return Adapter("conformance", client=client, task="", **options)


def raising(error: BaseException) -> Callable[[], None]:
    def tool() -> None:
        raise error

    return tool


def test_a_tool_that_pauses_is_counted_once(client: interlock.Client, server: Server) -> None:
    with client.run("conformance") as run:
        run.call("backup", lambda: None)
        for _ in range(2):
            with pytest.raises(Question):
                run.call("migrate", raising(Question()), call_id="a", pauses=(Question,))
        assert run.call("migrate", lambda: "done", call_id="a").value == "done"
        with pytest.raises(interlock.Refused, match="ACTION_LIMIT"):
            run.call("migrate", lambda: "twice", call_id="b")
    assert server.outcomes(run.id) == ["EXECUTED", "PAUSED", "PAUSED", "EXECUTED"]


def test_an_interrupted_tool_has_an_unknown_outcome(client: interlock.Client) -> None:
    with client.run("conformance") as run:
        with pytest.raises(KeyboardInterrupt):
            run.call("backup", raising(KeyboardInterrupt()), call_id="a")
        with pytest.raises(interlock.OutcomeUnknown) as unknown:
            run.call("backup", lambda: pytest.fail("it ran"), call_id="a")
    assert unknown.value.decision_id.startswith(run.id)


def test_an_outage_within_a_tool_is_no_pause(client: interlock.Client) -> None:
    class Outage(interlock.ServerError, Question):
        """As the LangChain adapter raises, so that no handler makes text of it."""

    with client.run("conformance") as run:
        with pytest.raises(Outage):
            run.call("backup", raising(Outage("down")), call_id="a", pauses=(Question,))
        with pytest.raises(interlock.OutcomeUnknown):
            run.call("backup", lambda: pytest.fail("it ran"), call_id="a")


@pytest.mark.parametrize("options", [{"call_id": ""}, {"pauses": (Question,)}])
def test_a_missing_id_is_an_error(client: interlock.Client, options: dict[str, Any]) -> None:
    with client.run("conformance") as run, pytest.raises(interlock.ArgumentError, match="no call id"):
        run.call("backup", lambda: pytest.fail("it ran"), **options)


def test_a_pause_says_until_when(client: interlock.Client) -> None:
    with client.run("conformance", wait=False) as run, pytest.raises(interlock.Paused) as paused:
        run.call("pay", dict, PAY.arguments, call_id="a")
    assert paused.value.expires_at > datetime.now(timezone.utc)


def test_an_allow_for_a_cancelled_caller_is_given_back(proxy: Proxy) -> None:
    allowed, release = threading.Event(), threading.Event()

    def held(forward: Callable[[], bytes], _: object) -> bytes:
        reply = forward()
        allowed.set()
        release.wait(60)
        return reply

    async def play() -> Reply:
        guard, backup = adapter(proxy.address), ToolCall("a", "backup", {})
        first = asyncio.create_task(guard._guard_async(None, backup, lambda _: pytest.fail("it ran")))
        await asyncio.to_thread(allowed.wait, 60)
        first.cancel()
        await asyncio.wait([first])
        release.set()
        return await guard._guard_async(None, backup, lambda _: asyncio.sleep(0, "done"))

    proxy.faults["Authorize"] = [held]
    assert asyncio.run(play()) == Reply("done")


def test_an_adapter_sends_an_owed_outcome_before_its_next_call(proxy: Proxy) -> None:
    proxy.faults["RecordOutcome"] = [lambda _, context: context.abort(grpc.StatusCode.UNAVAILABLE, "down")]
    guard, backup = adapter(proxy.address), ToolCall("a", "backup", {})
    with pytest.raises(interlock.Unrecorded):
        guard._guard(None, backup, lambda _: "done")
    assert guard._guard(None, backup, lambda _: "twice") == Reply("done", repeated=True)


def test_foreseeing_opens_an_approval_and_lets_nothing_run(server: Server, client: interlock.Client) -> None:
    guard = adapter(server.address)
    assert asyncio.run(guard._pending(None, ToolCall("b", "backup", {}))) is None
    pending = asyncio.run(guard._pending(None, PAY))
    assert pending
    server.resolve(pending["approval_id"])
    assert asyncio.run(guard._pending(None, PAY)) is None
    with client.run("conformance", key=guard._conversation(None).key) as run:
        assert len(server.recorded(run.id, "decision")) == 1
    assert guard._guard(None, PAY, lambda _: "paid") == Reply("paid")


def test_a_key_that_is_missing_runs_nothing(server: Server) -> None:
    with pytest.raises(interlock.ArgumentError, match="key must be text"):
        adapter(server.address, key=lambda _: None)._guard(None, PAY, lambda _: pytest.fail("it ran"))


@pytest.mark.parametrize("options", [{}, {"key": "bob's"}, {"task": "Bob's."}])
def test_work_that_outlives_a_tool_does_not_serve_others_as_its_conversation(
    server: Server, client: interlock.Client, options: dict[str, Any]
) -> None:
    workers: list[contextvars.Context] = []  # such as that of a task which the tool starts
    backup = ToolCall("a", "backup", {})
    adapter(server.address)._guard(None, backup, lambda _: workers.append(contextvars.copy_context()))
    shared = Adapter[None]("conformance", client=client, **options)
    with pytest.raises(interlock.ArgumentError, match=r"has ended.*\nhint: pass key= and task="):
        workers[0].run(shared._guard, None, backup, lambda _: pytest.fail("it ran"))
    assert workers[0].run(adapter(server.address)._guard, None, backup, lambda _: "own") == Reply("own")


def test_a_result_of_many_small_values_is_kept(client: interlock.Client) -> None:
    digits = [[0] * 1000] * 400  # 4.4 MB as protobuf values
    with client.run("conformance") as run:
        assert run.call("echo", lambda: digits).value == digits


def test_a_task_may_be_none(client: interlock.Client) -> None:
    with client.run("conformance", task=None) as run:  # type: ignore[arg-type]
        assert run.call("backup", lambda: "done").value == "done"


def test_a_huge_earlier_prompt_stops_no_later_call(client: interlock.Client, server: Server) -> None:
    prompts = ["x" * 20_000_000, "Back up.", "Now."]
    with client.run("conformance", key=uuid.uuid4().hex, task=prompts) as run:
        assert run.call("backup", lambda: "done").value == "done"
    assert len(server.recorded(run.id, "task_added")) == 1
