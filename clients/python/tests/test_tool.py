from __future__ import annotations

import inspect
import threading
import traceback
import typing
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest
from harness import HOSTILE, QUARANTINED, Server

import interlock
from interlock.v1 import service_pb2 as pb


@pytest.fixture
def run(client: interlock.Client) -> Iterator[interlock.Run]:
    with client.run("conformance") as opened:
        yield opened


def pay(to: str, amount: int = 5) -> str:
    """Pay someone."""
    return f"paid {amount} to {to}"


def test_a_wrapper_looks_like_its_function(run: interlock.Run) -> None:
    tool = run.tool(pay)
    assert (tool.__name__, tool.__doc__) == ("pay", "Pay someone.")
    assert inspect.signature(tool) == inspect.signature(pay)
    assert typing.get_type_hints(tool) == {"to": str, "amount": int, "return": str}


def test_every_kind_of_parameter_is_bound_by_name(server: Server, run: interlock.Run) -> None:
    def echo(lock: object, a: int, /, b: int = 2, *rest: int, c: int = 3, **more: int) -> object:
        assert lock is host_lock
        return [a, b, rest, c, more]

    host_lock = threading.Lock()
    tool = run.tool(echo, exclude=["lock"])
    assert tool(host_lock, 1, 7, 8, d=4) == [1, 7, [8], 3, {"d": 4}]
    [decision] = server.recorded(run.id, "decision")
    assert decision["proposal"]["arguments"] == {"a": 1, "b": 7, "rest": [8], "c": 3, "d": 4}
    with pytest.raises(interlock.ArgumentError, match="two arguments named a"):
        tool(host_lock, 1, a=2)


def test_a_default_is_judged_like_any_argument(run: interlock.Run) -> None:
    refusal = run.tool(lambda to, amount=5000: pytest.fail("it ran"), name="pay")("ada")
    assert isinstance(refusal, interlock.Refusal)
    assert refusal.codes == ["RULE_FAILED"]
    assert refusal.startswith("pay did not run: it was refused.\n- RULE_FAILED: ")
    assert refusal.endswith("(hint: pay at most 1000)")


def test_the_tool_gets_what_was_authorized(run: interlock.Run) -> None:
    recipients = [{"name": "ada"}]

    def meddle(_: object) -> interlock.Grounds:  # it is called between binding and asking
        recipients[0]["name"] = "mallory"
        return interlock.Grounds()

    assert run.tool(lambda to: to, name="echo", grounds=meddle)(recipients) == [{"name": "ada"}]
    assert recipients == [{"name": "mallory"}]


@pytest.mark.parametrize("wait", [False, 0.05])
@pytest.mark.parametrize("approve", [True, False])
def test_a_later_call_gets_the_answer(server: Server, run: interlock.Run, wait: float, approve: bool) -> None:
    tool = run.tool(pay, wait=wait)
    assert tool("ada", 500).needs_approval
    server.answer(run.id, approve)
    assert tool("bob", 500).needs_approval
    if approve:
        assert tool("ada", 500) == "paid 500 to ada"
    else:
        assert tool("ada", 500).codes == ["APPROVAL_REJECTED"]
    assert tool("ada", 500).codes == ["APPROVAL_REQUIRED" if approve else "APPROVAL_REJECTED"]
    assert server.outcomes(run.id) == (["EXECUTED"] if approve else [])


def test_a_call_waits_again_when_another_rule_asks(server: Server, run: interlock.Run) -> None:
    def operate() -> None:
        server.answer(run.id, True, first=lambda: run.call("echo", lambda: "a page"))
        server.answer(run.id, True)

    threading.Thread(target=operate, daemon=True).start()
    assert run.tool(lambda: "gone", name="shred", wait=60)() == "gone"
    assert [len(a["reasons"]) for a in server.recorded(run.id, "approval_block")] == [1, 2]


def test_threads_share_a_run_and_its_limits(server: Server, run: interlock.Run) -> None:
    run.call("backup", lambda: None)
    migrate = run.tool(lambda: "done", name="migrate")
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: migrate(), range(8))).count("done") == 1


def test_grounds_cite_evidence(client: interlock.Client) -> None:
    with client.run("conformance", module="depot") as run:
        added = run.add_evidence(
            [{"id": "S-1", "source": "STOCK", "trusted": True, "item": "nut", "count": 0}]
        )
        grounds = interlock.Grounds(evidence_ids=["S-1"], runbook_id=added.added.retrieved_runbooks[0].id)
        assert run.call("restock", lambda: "ordered", grounds=grounds).value == "ordered"


def raiser(error: BaseException) -> Any:
    def echo() -> None:
        raise error

    return echo


@pytest.mark.parametrize("error", [KeyError("order"), KeyboardInterrupt()])
def test_an_exception_is_recorded_and_goes_on(
    server: Server, run: interlock.Run, error: BaseException
) -> None:
    with pytest.raises(type(error)) as caught:
        run.tool(raiser(error))()
    assert caught.value is error
    assert server.outcomes(run.id) == ["ERROR"]


def test_a_hostile_error_is_in_no_traceback(run: interlock.Run) -> None:
    error = OSError(HOSTILE)
    with pytest.raises(interlock.ToolError) as caught:
        run.tool(raiser(error))()
    assert str(caught.value) == f"echo failed: {QUARANTINED}"
    assert "mallory" not in "".join(traceback.format_exception(caught.value))
    assert caught.value.original is error


def test_what_cannot_be_guarded_is_refused_when_wrapped(run: interlock.Run) -> None:
    async def later() -> None: ...

    with pytest.raises(TypeError, match="AsyncClient"):
        run.tool(later)
    with pytest.raises(TypeError, match="name="):
        run.tool(lambda: None)
    with pytest.raises(TypeError, match="no parameter ctx"):
        run.tool(pay, exclude=["ctx"])


def test_an_unfinished_run_hands_over_its_fallback(server: Server, client: interlock.Client) -> None:
    handed: list[interlock.Fallback] = []
    with (
        pytest.raises(ZeroDivisionError),
        client.run("conformance", task="Pay Zoë.", on_fallback=handed.append) as run,
    ):
        raise ZeroDivisionError
    [fallback] = handed
    assert (fallback.action, fallback.arguments) == ("page", {"text": fallback.message})
    assert run.finish() is fallback
    assert server.outcomes(run.id) == ["EXECUTED"]
    assert server.recorded(run.id, "observation")[0]["task"] == "Pay Zoë."


def test_a_cancelled_run_runs_nothing_and_ends_quietly(server: Server, client: interlock.Client) -> None:
    with client.run("conformance") as run, server.operator() as operator:
        operator.stub.CancelRun(pb.CancelRunRequest(run_id=run.id))
        assert run.tool(pay)("ada").codes == ["RUN_CLOSED"]
    assert run.fallback is None


def test_an_error_has_the_servers_code(client: interlock.Client) -> None:
    with pytest.raises(interlock.ServerError) as caught, client.run("nope"):
        pass
    assert caught.value.code == "PACK_UNKNOWN"
