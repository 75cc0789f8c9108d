"""What every adapter must do, in its real framework and against a real server. See stage.py."""

from __future__ import annotations

import dataclasses
import importlib
import json
import shutil
import signal
import subprocess
import sys
import uuid
from pathlib import Path
from typing import Any

import pytest
from harness import PACKS, QUARANTINED, Server, serve
from stage import Call, Report, Stage

import interlock

HERE = Path(__file__).parent


@pytest.fixture(params=sorted(path.stem for path in HERE.glob("drive_*.py")))
def agent(request: pytest.FixtureRequest) -> Any:
    return importlib.import_module(request.param)


@pytest.fixture
def stage(server: Server, tmp_path: Path) -> Stage:
    stage = Stage(server.address, str(tmp_path), key=uuid.uuid4().hex)
    stage.state.mkdir()
    return stage


def pay(call_id: str, to: str, amount: int) -> Call:
    return call_id, "pay", {"to": to, "amount": amount}


def step_until_killed(agent: Any, stage: Stage, step: str, *prompt: str) -> Report | None:
    """Take a step in a process of its own. There is no report if it died on the way."""
    command = [
        sys.executable,
        str(HERE / "stage.py"),
        agent.__name__,
        step,
        json.dumps(dataclasses.asdict(stage)),
    ]
    with subprocess.Popen([*command, *prompt], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        line = process.stdout.readline()
        if line:
            process.kill()
    assert process.returncode == -signal.SIGKILL
    return Report(**json.loads(line)) if line else None


def test_allow_and_deny(agent: Any, stage: Stage) -> None:
    stage.turns = [[pay("a", "ada", 5)], [pay("b", "bob", 5000)], [("c", "wipe", {})], [("d", "echo", {})]]
    report = agent.say(stage, "Pay Ada.")
    assert (report.waiting, stage.effects()) == ([], ["paid ada 5", "read"])
    assert (report.heard["a"], report.heard["d"]) == ("paid ada 5", QUARANTINED)
    assert "pay at most 1000" in report.heard["b"]
    assert "ACTION_UNKNOWN" in report.heard["c"]


def test_a_default_is_judged(agent: Any, stage: Stage) -> None:
    stage.turns = [[("a", "pay", {"to": "ada"})]]
    assert (len(agent.say(stage, "Pay Ada.").waiting), stage.effects()) == (1, [])


@pytest.mark.parametrize(("role", "effects"), [("senior", ["signed"]), ("junior", [])])
def test_the_principal_is_passed(agent: Any, stage: Stage, role: str, effects: list[str]) -> None:
    stage.principal, stage.turns = {"id": "ann", "role": role}, [[("a", "sign", {})]]
    agent.say(stage, "Sign it.")
    assert stage.effects() == effects


def test_each_prompt_is_part_of_the_task(agent: Any, stage: Stage) -> None:
    def ship(item: str) -> list[Call]:
        return [(item, "ship", {"item": item, "kilos": 0})]

    agent.say(stage, "We need the bolt")
    stage.turns = [ship("bolt"), ship("nut")]
    assert "ORIGIN_NOT_ALLOWED" in agent.say(stage, "Go ahead").heard["nut"]
    stage.turns += [ship("screw")]
    agent.say(stage, "And the screw")
    assert stage.effects() == ["shipped bolt", "shipped screw"]


def test_parallel_calls_outlive_a_killed_process(agent: Any, stage: Stage, server: Server) -> None:
    stage.turns = [[pay("a", "ada", 5), pay("b", "bob", 500), pay("c", "eve", 5000), pay("d", "dan", 600)]]
    report = step_until_killed(agent, stage, "say", "Pay them.")
    assert report
    assert report.waiting
    assert set(stage.effects()) <= {"paid ada 5"}

    for _ in range(2):  # a framework may show one pause of a step at a time
        if report.waiting:
            for approval_id in report.waiting:
                server.resolve(approval_id)
            report = agent.resume(stage)
    assert (report.waiting, stage.effects()) == ([], ["paid ada 5", "paid bob 500", "paid dan 600"])
    assert [report.heard[call_id] for call_id in "abd"] == stage.effects()
    assert "pay at most 1000" in report.heard["c"]


def test_a_step_that_is_resumed_twice_runs_once(agent: Any, stage: Stage, server: Server) -> None:
    stage.turns = [[pay("a", "ada", 500)]]
    server.resolve(*agent.say(stage, "Pay Ada.").waiting)
    saved = shutil.copytree(stage.state, Path(stage.folder, "saved"))
    first = agent.resume(stage)
    shutil.rmtree(stage.state)
    saved.rename(stage.state)
    assert first == agent.resume(stage) == Report([], {"a": "paid ada 500"})
    assert stage.effects() == ["paid ada 500"]


def test_an_unknown_outcome_is_not_repeated(agent: Any, stage: Stage, server: Server) -> None:
    stage.turns = [[pay("a", "crash", 500)], [pay("b", "crash", 500)]]
    server.resolve(*agent.say(stage, "Pay.").waiting)
    assert step_until_killed(agent, stage, "resume") is None
    report = agent.resume(stage)
    assert "CALL_OUTCOME_UNKNOWN" in report.heard["a"]
    assert (len(report.waiting), stage.effects()) == (1, ["paid crash 500"])


def test_the_frameworks_approval_is_not_interlocks(agent: Any, stage: Stage) -> None:
    stage.turns = [[pay("a", "ada", 500)]]
    assert agent.say(stage, "Pay Ada.").waiting
    report = agent.resume(stage)
    assert stage.effects() == []
    assert report.waiting or "APPROVAL_REQUIRED" in report.heard["a"]


def test_a_rejection_reaches_the_model(agent: Any, stage: Stage, server: Server) -> None:
    stage.turns = [[pay("a", "ada", 500)]]
    (approval_id,) = agent.say(stage, "Pay Ada.").waiting
    server.resolve(approval_id, approve=False)
    report = agent.resume(stage)
    assert (report.waiting, stage.effects()) == ([], [])
    assert "APPROVAL_REJECTED" in report.heard["a"]


@pytest.mark.parametrize("amount", [5, 500], ids=["a new call", "an approved call"])
def test_no_tool_runs_with_the_server_down(agent: Any, stage: Stage, binary: Path, amount: int) -> None:
    stage.turns = [[pay("a", "ada", amount)]]
    with serve(binary, Path(stage.folder, "data"), PACKS) as stopped:
        stage.address = stopped.address
        if amount > 100:
            stopped.resolve(*agent.say(stage, "Pay Ada.").waiting)
    with pytest.raises(Exception, match="Interlock could not answer") as raised:
        agent.resume(stage) if amount > 100 else agent.say(stage, "Pay Ada.")
    assert isinstance(raised.value, interlock.ServerError) or isinstance(
        raised.value.__cause__, interlock.ServerError
    )
    assert stage.effects() == []
