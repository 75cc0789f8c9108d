"""The cases that every client must answer alike, over both flavours of this one."""

from __future__ import annotations

import asyncio
import functools
import json
from collections.abc import Awaitable, Callable, Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import pytest
from harness import PACKS, ROOT, Server, serve

import interlock
from interlock.v1.decision_pb2 import Proposal, Verdict
from interlock.v1.service_pb2 import AuthorizeRequest


def revive(value: dict[str, Any]) -> object:
    if "$integer" in value:
        return int(value["$integer"])
    return bytes.fromhex(value["$bytes"]) if "$bytes" in value else value


CASES = json.loads((ROOT / "clients/conformance/cases.json").read_bytes(), object_hook=revive)
each_case = pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])


@pytest.fixture(scope="module", params=["sync", "asyncio"])
def flavour(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(scope="module")
def own_server(flavour: str, binary: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    """Budgets and keys outlast a run, so each flavour has a ledger of its own."""
    with serve(binary, tmp_path_factory.mktemp(flavour), PACKS) as started:
        yield started


async def check(server: Server, run_id: str, guard: Callable[..., Awaitable[Any]], call: Any) -> None:
    arguments, received = call.get("arguments", {}), []

    def tool(**given: object) -> object:
        received.append(given)
        if "fails" in call:
            raise OSError(call["fails"])
        return call.get("returns")

    if "dies" in call:
        with server.operator() as host:
            proposal = Proposal(action=call["action"], arguments=arguments)
            host.stub.Authorize(AuthorizeRequest(run_id=run_id, proposal=proposal, call_id=call["call_id"]))
        return
    ask = functools.partial(guard, call["action"], tool, arguments, call_id=call.get("call_id"))
    if "unknown" in call:
        with pytest.raises(interlock.OutcomeUnknown, match="may have run already"):
            await ask(wait=False)
        assert not received
        return
    if "operator" in call:
        server.answer_soon(run_id, call["operator"] == "approves")
    verdict, codes, result, error = "VERDICT_ALLOW", [], None, ""
    shadowed, for_model, retry_at, pending = None, "", None, ""
    try:
        shadowed = await ask(wait="operator" in call)
        assert shadowed.repeated == ("repeated" in call)
        result, for_model = shadowed.value, str(shadowed)
        assert not str(result).startswith("[WITHHELD")
    except interlock.Refused as refused:
        verdict, codes = Verdict.Name(refused.refusal.decision.verdict), refused.refusal.codes
        shadowed, for_model, retry_at = refused.refusal.decision, str(refused), refused.refusal.retry_at
        pending = refused.approval_id if isinstance(refused, interlock.Paused) else ""
    except interlock.Withheld as withheld:
        result = str(withheld)
    except (OSError, interlock.ToolError) as failure:
        error = str(failure)

    assert (verdict, codes) == (call["verdict"], call.get("codes", []))
    assert bool(pending) == (verdict == "VERDICT_NEEDS_APPROVAL")
    if "answered" in call:
        server.resolve(pending, approve=call["answered"] == "approves")
    assert received == ([arguments] if verdict == "VERDICT_ALLOW" and "repeated" not in call else [])
    assert json.dumps(result) == json.dumps(call.get("result"), sort_keys=True)  # 1 is not 1.0
    assert error.endswith(call["error"]) if "error" in call else not error
    assert bool(retry_at and retry_at > datetime.now(timezone.utc)) == call.get("can_retry", False)
    if shadowed is not None:
        assert Verdict.Name(shadowed.shadow_verdict) == call.get("shadow_verdict", "VERDICT_UNSPECIFIED")
        assert [reason.code for reason in shadowed.shadow_reasons] == call.get("shadow_codes", [])
        assert not any(reason.message in for_model for reason in shadowed.shadow_reasons)


def labels(run: interlock.Run | interlock.AsyncRun) -> list[str]:
    return [f"{name} from {label.action or label.source}" for name, label in run.labels.items()]


def options(case: Any) -> dict[str, Any]:
    return {name: case[name] for name in ("task", "principal", "key", "payload") if name in case}


def must_finish(case: Any) -> bool:
    """Leaving the block finishes a run with no key, and must not finish any other."""
    return "key" in case and not case.get("stays_open")


def play_sync(server: Server, case: Any) -> interlock.Run:
    with (
        interlock.Client(server.address, timeout=60) as client,
        client.run(case.get("pack", "conformance"), **options(case)) as run,
    ):

        async def guard(*args: Any, **options: Any) -> interlock.Result:
            return run.call(*args, **options)

        assert labels(run) == case.get("labels", [])
        for call in case["calls"]:
            if "payload" in call:
                run.add_evidence(payload=call["payload"])
            asyncio.run(check(server, run.id, guard, call))
            assert labels(run) == call.get("labels", [])
        if must_finish(case):
            run.finish()
    return run


async def play_asyncio(server: Server, case: Any) -> interlock.AsyncRun:
    async with (
        interlock.AsyncClient(server.address) as client,
        client.run(case.get("pack", "conformance"), **options(case)) as run,
    ):
        assert labels(run) == case.get("labels", [])
        for call in case["calls"]:
            if "payload" in call:
                await run.add_evidence(payload=call["payload"])
            await check(server, run.id, run.call, call)
            assert labels(run) == call.get("labels", [])
        if must_finish(case):
            await run.finish()
    return run


@each_case
def test_case(own_server: Server, flavour: str, case: Any) -> None:
    def play() -> interlock.Run | interlock.AsyncRun:
        return (
            play_sync(own_server, case) if flavour == "sync" else asyncio.run(play_asyncio(own_server, case))
        )

    while case:
        if "refused" in case:
            with pytest.raises(interlock.ServerError, match=case["refused"]):
                play()
        else:
            run = play()
            assert run.resumed == case.get("resumed", False)
            assert (run.fallback and run.fallback.action) == case.get("fallback")
        case = case.get("then")
