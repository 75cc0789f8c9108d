"""A pack drafted from the frameworks' tools takes the calls that their adapters send."""

from __future__ import annotations

import asyncio
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any
from unittest import mock

import agents
import drive_openai_agents
import framework_tools as tools
import langchain_stage
import pydantic_ai
import pytest
import yaml
from agents.testing import function_call
from agents.tool_context import ToolContext
from harness import serve
from langchain.agents import create_agent
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.prebuilt import InjectedState, ToolRuntime
from pydantic_ai.models.function import FunctionModel

import interlock
import interlock.langchain
import interlock.openai_agents
import interlock.pydantic_ai
from interlock.__main__ import main

PARCEL = {"weight": 2}
# Each tool's parameters in the draft, and the least that a model can give it.
EXPECTED: dict[str, tuple[list[str], dict[str, Any]]] = {
    "lc_send": (["parcel", "note"], {"parcel": PARCEL}),
    "lc_class": (["query", "limit"], {"query": "a"}),
    "lc_json": (["query", "limit"], {"query": "a"}),
    "lc_old": (["query", "limit"], {"query": "a"}),
    "lc_text": ([], {"__arg1": "a"}),
    "oa_send": (["parcel", "note", "copies"], {"parcel": PARCEL, "count": 2}),
    "oa_json": (["query", "limit"], {"query": "a"}),
    "plain": (["parcel"], PARCEL),
    "pa_named": (["query", "note"], {"q": "a"}),
    "pa_json": (["query", "limit"], {"query": "a"}),
    "pa_find": (["query", "limit"], {"query": "a"}),
}


def parameters(text: str) -> dict[str, list[str]]:
    actions = yaml.safe_load(text)["actions"]
    return {
        name: list(action.get("parameters", {}).get("properties", ())) for name, action in actions.items()
    }


def calls(*prefixes: str) -> list[tuple[str, dict[str, Any]]]:
    return [(name, arguments) for name, (_, arguments) in EXPECTED.items() if name.startswith(prefixes)]


@pytest.fixture(scope="module")
def pack(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("packs") / "shop"
    with mock.patch("sys.argv", ["interlock", "draft", str(folder), "framework_tools"]):
        main()  # in this process, which has imported the frameworks already
    return folder


@pytest.fixture(scope="module")
def options(binary: Path, pack: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[dict[str, Any]]:
    """An adapter's options for the draft, with only its schemas left to refuse a call."""
    folder = tmp_path_factory.mktemp("open")
    text = re.sub(r".*(needs:|rules:|otherwise:).*\n", "", (pack / "policy.yaml").read_text())
    (folder / "policy.yaml").write_text(text)
    with serve(binary, tmp_path_factory.mktemp("data"), folder) as server:
        yield {"client": interlock.Client(server.address, timeout=60), "key": "chat"}


def test_a_module_gives_each_tool_once_with_nothing_injected(binary: Path, pack: Path) -> None:
    assert parameters((pack / "policy.yaml").read_text()) == {name: e[0] for name, e in EXPECTED.items()}
    subprocess.run([binary, "pack", "check", pack], check=True, capture_output=True)


def test_the_calls_of_pydantic_ai_fit(options: dict[str, Any]) -> None:
    made = [pydantic_ai.ToolCallPart(*call) for call in calls("plain", "pa_")]
    turns: list[Any] = [made, [pydantic_ai.TextPart("done")]]
    agent = pydantic_ai.Agent(
        FunctionModel(lambda messages, info: pydantic_ai.ModelResponse(turns.pop(0))),
        tools=tools.PYDANTIC,
        toolsets=[tools.TOOLSET],
        capabilities=[interlock.pydantic_ai.Interlock("shop", **options)],
    )
    returns: Any = agent.run_sync("Go.").all_messages()[2].parts
    assert [part.content for part in returns] == ["ran"] * 4


def test_the_calls_of_langchain_fit(options: dict[str, Any]) -> None:
    model = langchain_stage.Scripted.in_order([(name, name, arguments) for name, arguments in calls("lc_")])
    guard = interlock.langchain.Interlock("shop", **options)
    agent: Any = create_agent(model, tools.LANGCHAIN, middleware=[guard])
    result = agent.invoke({"messages": [("user", "Go.")]})
    assert list(langchain_stage.heard(result["messages"]).values()) == ["ran"] * 5


def test_the_calls_of_openai_agents_fit(options: dict[str, Any]) -> None:
    turns = [[function_call(name, arguments, call_id=name) for name, arguments in calls("oa_")], []]
    model = drive_openai_agents.model_of(lambda items: turns.pop(0))
    agent = agents.Agent(name="Clerk", model=model, tools=tools.OPENAI)
    interlock.openai_agents.Interlock("shop", **options).guard(agent)
    result = asyncio.run(agents.Runner.run(agent, "Go."))
    assert drive_openai_agents.heard(result.to_input_list()) == {"oa_send": "ran", "oa_json": "ran"}


def test_a_constraint_in_a_default_is_kept(options: dict[str, Any]) -> None:
    def oa_send(parcel: object, copies: int) -> str:
        return "ran"

    with options["client"].run("shop") as run:
        assert run.tool(oa_send)(PARCEL, 1) == "ran"
        assert run.tool(oa_send)(PARCEL, 0).codes == ["ARGUMENTS_INVALID"]


def test_a_plain_function_needs_no_exclude() -> None:
    def look(ctx: object, order: str) -> None: ...

    for context in [
        agents.RunContextWrapper[int],
        ToolContext,
        pydantic_ai.RunContext[int],
        ToolRuntime | None,
        RunnableConfig,
        Annotated[str, InjectedState("user")],
    ]:
        look.__annotations__["ctx"] = context
        assert parameters(interlock.draft_pack("shop", [look])) == {"look": ["order"]}


def test_no_framework_is_imported(tmp_path: Path) -> None:
    (tmp_path / "mine.py").write_text("def look(ctx: 'RunContext[Db]', order: str): ...\ntools = [look]")
    command = [sys.executable, "-X", "importtime", "-m", "interlock", "draft", "shop", "mine:tools"]
    imports = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stderr
    assert "interlock._declared" in imports
    assert not re.search(r"\| +(agents|langchain\w*|langgraph|pydantic_ai)\b", imports)
    assert parameters((tmp_path / "shop/policy.yaml").read_text()) == {"look": ["order"]}


AGENTS = """
import agents, pydantic_ai

remote = pydantic_ai.ExternalToolset([])
teller = pydantic_ai.Agent(toolsets=[remote])

@teller.tool(name="get_balance")
def balance(ctx: pydantic_ai.RunContext[None], account: str): ...

def refund(order: str): ...

clerk = agents.Agent("Clerk", tools=[agents.Agent("Helper").as_tool("ask", ""), agents.WebSearchTool()])
"""


@pytest.mark.parametrize(
    ("spec", "drafted", "left_out"),
    [
        (
            "",
            {"refund": ["order"], "get_balance": ["account"], "ask": ["input"]},
            "ExternalToolset WebSearchTool",
        ),
        (":teller", {"get_balance": ["account"]}, "ExternalToolset"),
        (":clerk", {"ask": ["input"]}, "WebSearchTool"),
    ],
)
def test_the_tools_of_agents_are_drafted_and_the_rest_is_named(
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
    capsys: pytest.CaptureFixture[str],
    spec: str,
    drafted: dict[str, list[str]],
    left_out: str,
) -> None:
    (tmp_path / "with_agents.py").write_text(AGENTS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.argv", ["interlock", "draft", str(tmp_path / "shop"), f"with_agents{spec}"])
    main()
    assert parameters((tmp_path / "shop/policy.yaml").read_text()) == drafted
    assert re.findall(r"left out: .*?(\w+Tool\w*)", capsys.readouterr().err) == left_out.split()


def test_exclude_applies_to_tool_objects() -> None:
    text = interlock.draft_pack("shop", [*tools.LANGCHAIN, *tools.OPENAI, tools.TOOLSET], exclude=["query"])
    assert "query" not in text


def _search(query: str) -> None:
    """Search."""


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (_search, "'_search' cannot name an action"),
        (tool("web search")(_search), "'web search' cannot name an action"),
        (tool("get_*")(_search), r"'get_\*' cannot name an action"),
        (pydantic_ai.Tool(_search, name="a" * 65), "cannot name an action"),
        ([tools.plain, pydantic_ai.Tool(_search, name="plain")], "two tools are named plain"),
        (agents.WebSearchTool(), "this WebSearchTool is not a tool that can be drafted"),
        (pydantic_ai.ExternalToolset([]), "ExternalToolset cannot be drafted"),
    ],
)
def test_what_a_pack_cannot_hold_gets_a_hint(given: object, message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=f"{message}.*\nhint: "):
        interlock.draft_pack("shop", [given])
