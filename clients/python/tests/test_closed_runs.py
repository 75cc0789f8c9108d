"""An adapter's call whose run closes under it."""

from __future__ import annotations

import asyncio
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from harness import PACKS, Proxy, Server, serve

import interlock
from interlock._adapter import Adapter, Reply, ToolCall
from interlock.v1 import service_pb2 as pb

SMALL = ToolCall("a", "pay", {"to": "ada", "amount": 5})
LARGE = ToolCall("a", "pay", {"to": "ada", "amount": 500})


class Scene:
    """One conversation, on a server whose pack can be edited."""

    def __init__(self, server: Server, proxy: Proxy, pack: Path) -> None:
        self.server, self.proxy, self.pack, self.key = server, proxy, pack, uuid.uuid4().hex
        self.operator = server.operator()

    def adapter(self, wait: float = False) -> Adapter[None]:
        client = interlock.Client(self.proxy.address, retries=0, timeout=60)
        return Adapter("conformance", client=client, key=self.key, task="", wait=wait)

    def before(self, method: str, *events: Callable[[], object]) -> None:
        """Have one event happen just before each of the method's next calls."""
        waiting = list(events)

        def fault(forward: Callable[[], bytes], _: object) -> bytes:
            waiting.pop(0)()
            return forward()

        self.proxy.faults[method] = [fault] * len(events)

    def run_id(self) -> str:
        with interlock.Client(self.server.address) as client, client.run("conformance", key=self.key) as run:
            return run.id

    def edit(self) -> None:
        """Change the pack, and have another call of the conversation open a run on it."""
        old = self.run_id()
        self.pack.write_text(self.pack.read_text().replace("description: ", "description: New. ", 1))
        self.server.reload()
        deadline = time.monotonic() + 60
        while self.run_id() == old and time.monotonic() < deadline:
            time.sleep(0.01)

    def approve(self) -> None:
        (approval,) = self.operator.stub.ListApprovals(
            pb.ListApprovalsRequest(run_id=self.run_id())
        ).approvals
        self.server.resolve(approval.approval_id)

    def cancel(self) -> None:
        self.operator.stub.CancelRun(pb.CancelRunRequest(run_id=self.run_id()))

    def finish(self) -> None:
        with interlock.Client(self.server.address) as client, client.run("conformance", key=self.key) as run:
            run.finish()


@pytest.fixture
def scene(binary: Path, tmp_path: Path) -> Iterator[Scene]:
    (source,) = (path for path in PACKS.glob("*/policy.yaml") if "name: conformance" in path.read_text())
    packs = shutil.copytree(source.parent, tmp_path / "packs")
    with serve(binary, tmp_path / "data", packs) as server:
        proxy = Proxy(server.address)
        yield Scene(server, proxy, packs / "policy.yaml")
        proxy.stop()


def test_a_call_follows_its_key_to_the_next_run(scene: Scene) -> None:
    scene.before("Authorize", scene.edit)
    assert scene.adapter()._guard(None, SMALL, lambda _: "paid") == Reply("paid")
    assert scene.server.outcomes(scene.run_id()) == ["EXECUTED"]


def test_a_waiting_call_waits_for_a_new_approval(scene: Scene) -> None:
    scene.before("AwaitApproval", scene.edit, scene.approve)
    assert scene.adapter(wait=True)._guard(None, LARGE, lambda _: "paid") == Reply("paid")
    assert scene.proxy.calls.count("AwaitApproval") == 2


@pytest.mark.parametrize("method", ["Validate", "Authorize", "AwaitApproval"])
def test_a_pause_is_foreseen_in_the_next_run(scene: Scene, method: str) -> None:
    scene.before(method, scene.edit)
    pending = asyncio.run(scene.adapter(wait=0.5 if method == "AwaitApproval" else 0)._pending(None, LARGE))
    assert pending
    assert pending["approval_id"].startswith(scene.run_id())


def test_a_call_is_asked_again_only_once(scene: Scene) -> None:
    scene.before("Authorize", scene.edit, scene.edit)
    assert "RUN_CLOSED" in scene.adapter()._guard(None, SMALL, lambda _: pytest.fail("it ran")).value


@pytest.mark.parametrize("end", [Scene.cancel, Scene.finish])
def test_a_run_that_was_ended_on_purpose_refuses(scene: Scene, end: Callable[[Scene], None]) -> None:
    scene.before("Authorize", lambda: end(scene))
    assert "RUN_CLOSED" in scene.adapter()._guard(None, SMALL, lambda _: pytest.fail("it ran")).value
