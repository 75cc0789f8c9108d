"""What the adapters have in common besides their calls, which test_frameworks.py has."""

import base64
import importlib
import re
import runpy
import subprocess
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import agents
import pytest
from agents.testing import assistant_message, function_call
from drive_openai_agents import heard, model_of
from harness import HOSTILE, ROOT, Server, serve
from langchain_core.messages import AIMessage
from langchain_stage import Scripted
from pydantic_ai.models.test import TestModel as PydanticModel
from stage import Stage

import interlock
from interlock._media import NOT_KEPT, Media

FRAMEWORKS = {"langchain": "langchain", "openai_agents": "agents", "pydantic_ai": "pydantic_ai"}
REFUND = {"order": "A-17", "amount": 500}


@pytest.mark.parametrize(("adapter", "framework"), FRAMEWORKS.items())
def test_without_its_framework_an_adapter_names_its_extra(adapter: str, framework: str) -> None:
    program = f"import sys; sys.modules[{framework!r}] = None; import interlock; import interlock.{adapter}"
    failed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert failed.stderr.endswith(f"hint: pip install 'interlock-client[{adapter.replace('_', '-')}]'\n")


@pytest.mark.parametrize(
    ("outer", "inner"),
    [("openai_agents", "langchain"), ("langchain", "pydantic_ai"), ("pydantic_ai", "openai_agents")],
)
def test_an_agent_in_a_tool_of_another_framework_has_its_key_and_task(
    outer: str, inner: str, server: Server, client: interlock.Client, tmp_path: Path, monkeypatch: Any
) -> None:
    class Delegating(Stage):
        def tools(self) -> list[Callable[..., str]]:
            def echo() -> str:
                """Ask the helper."""
                return str(importlib.import_module(f"drive_{inner}").say(helper, "Ship the nut").heard["nut"])

            return [echo]

    stage = Delegating(server.address, str(tmp_path / "outer"), uuid.uuid4().hex, [[("a", "echo", {})]])
    helper = Stage(server.address, str(tmp_path / "inner"), uuid.uuid4().hex)
    helper.turns = [[(item, "ship", {"item": item, "kilos": 0})] for item in ("nut", "bolt")]
    if inner == "openai_agents":  # its driver passes a key
        monkeypatch.setattr(helper, "options", lambda: {"client": client, "key": None})
    for each in stage, helper:
        each.state.mkdir(parents=True)

    report = importlib.import_module(f"drive_{outer}").say(stage, "Ship the bolt")
    assert "ORIGIN_NOT_ALLOWED" in report.heard["a"]
    assert helper.effects() == ["shipped bolt"]
    with client.run("conformance", key=stage.key) as run:
        actions = [decision["proposal"]["action"] for decision in server.recorded(run.id, "decision")]
    assert actions == ["echo", "ship", "ship"]


@pytest.mark.parametrize(
    "content",
    [
        "data:image/png;base64,iVBORw0KGgo=",
        base64.b64encode(bytes(range(200))).decode(),
        base64.encodebytes(bytes(range(200))).decode(),
    ],
    ids=["data URL", "bare", "wrapped"],
)
def test_only_the_base64_of_a_part_is_kept_from_the_server(content: str) -> None:
    media, part = Media(), {"type": "file", "filename": HOSTILE * 9, "source": {"data": content}}
    sent = media.take_out(part)
    assert re.fullmatch("data:;sha256,[0-9a-f]{64}", sent["source"]["data"])
    assert (sent["filename"], media.put_back(sent)) == (HOSTILE * 9, part)
    assert Media().put_back(sent) == {"type": "text", "text": NOT_KEPT}


class Repeating(Scripted):
    """Its last words are the tool's."""

    def _generate(self, messages: Any, *others: Any, **options: Any) -> Any:
        result = super()._generate(messages)
        if messages[-1].type == "tool":
            result.generations[0].message = AIMessage(messages[-1].content)
        return result


@pytest.mark.parametrize("example", ["langchain_agent.py", "openai_agent.py", "pydantic_agent.py"])
def test_an_example_pauses_and_a_later_start_resumes(
    example: str, binary: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: Any
) -> None:
    def respond(items: list[Any]) -> list[Any]:
        result = heard(items).get("a")
        return [assistant_message(result) if result else function_call("refund", REFUND, call_id="a")]

    def start(*prompt: str) -> str:
        monkeypatch.setattr(sys, "argv", [example, "test", *prompt])
        runpy.run_path(str(examples / example))
        return str(capsys.readouterr().out)

    examples, model = ROOT / "clients/python/examples", Repeating.in_order([("a", "refund", REFUND)])
    monkeypatch.setattr("langchain.agents.factory.init_chat_model", lambda name: model)
    monkeypatch.setattr(agents.MultiProvider, "get_model", lambda *_: model_of(respond))
    monkeypatch.setattr(PydanticModel, "gen_tool_args", lambda *_: REFUND)
    monkeypatch.setenv("PYDANTIC_AI_NO_VERSION_CHECK", "1")
    monkeypatch.chdir(tmp_path)
    with serve(binary, tmp_path / "data", examples / "billing") as server:
        monkeypatch.setenv("INTERLOCK_SERVER", server.address)
        paused = start("Refund 500 on order A-17.")
        *advice, approval_id = paused.split()
        assert (advice, start()) == (["interlock", "approvals", "approve"], paused)
        server.resolve(approval_id)
        assert "refunded 500.0 on A-17" in start()
