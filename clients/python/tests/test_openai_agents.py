"""What is particular to the OpenAI Agents SDK. test_frameworks.py has what every adapter must do."""

import asyncio
import dataclasses
import itertools
import json
import re
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import agents
import pytest
from agents import Agent, FunctionTool, RunContextWrapper, Runner, RunState, UserError, function_tool
from agents.mcp import MCPServer
from agents.sandbox import SandboxAgent, SandboxRunConfig
from agents.sandbox.capabilities import Shell
from agents.testing import function_call
from drive_openai_agents import heard, model_of
from harness import HOSTILE, PACKS, QUARANTINED, Server, serve
from mcp import types as mcp
from openai.types import responses
from pydantic import BaseModel, Field

import interlock
from interlock._media import NOT_KEPT
from interlock.openai_agents import Interlock, pending_approval

CARD = "4111 1111 1111 1111"
IMAGE = "data:image/png;base64,iVBORw0KGgo="


def call(call_id: str, name: str, /, **arguments: Any) -> Any:
    return function_call(name, arguments, call_id=call_id)


def agent_of(*turns: Any, name: str = "Clerk", **fields: Any) -> Agent[Any]:
    """An agent that makes these calls, or lists of calls, one a turn after each prompt."""

    def respond(items: list[Any]) -> list[Any]:
        last_prompt = max(at for at, item in enumerate(items) if item.get("role") == "user")
        made = heard(items[last_prompt:])
        steps = (turn if isinstance(turn, list) else [turn] for turn in turns)
        return next((step for step in steps if step[0].call_id not in made), [])

    return Agent(name=name, model=model_of(respond), **fields)


def run(agent: Agent[Any], given: Any = "Go on.", **options: Any) -> agents.RunResult:
    return asyncio.run(Runner.run(agent, given, **options))


def told(result: agents.RunResult | agents.RunResultStreaming) -> dict[str, Any]:
    return heard(result.to_input_list())


def waiting(state: RunState[Any, Agent[Any]]) -> list[str | None]:
    found = [asyncio.run(pending_approval(state, item)) for item in state.get_interruptions()]
    return [pending["approval_id"] if pending else None for pending in found]


def load(agent: Agent[Any], saved: str, **options: Any) -> RunState[Any, Agent[Any]]:
    return asyncio.run(RunState.from_string(agent, saved, **options))


def approved(state: RunState[Any, Agent[Any]], *, always: bool = False) -> RunState[Any, Agent[Any]]:
    for item in state.get_interruptions():
        state.approve(item, always_approve=always)
    return state


@dataclasses.dataclass
class Chat:
    """One conversation."""

    server: Server
    client: interlock.Client
    pack: str = "conformance"
    key: str = dataclasses.field(default_factory=lambda: uuid.uuid4().hex)
    effects: list[Any] = dataclasses.field(default_factory=list)

    def guard(self, agent: Agent[Any], **options: Any) -> Agent[Any]:
        return Interlock(self.pack, **{"key": self.key, "client": self.client, **options}).guard(agent)

    def pay(self, **options: Any) -> FunctionTool:
        def pay(to: str, amount: int = 5) -> str:
            self.effects.append((to, amount))
            return f"paid {to}"

        return function_tool(pay, **options)

    def ship(self) -> FunctionTool:
        return function_tool(self._ship, name_override="ship")

    def _ship(self, item: str, kilos: float = 0) -> None:
        self.effects.append(item)

    def recorded(self, event: str) -> list[Any]:
        with self.client.run(self.pack, key=self.key) as opened:
            return self.server.recorded(opened.id, event)

    def outcomes(self) -> list[str]:
        return [result["outcome"].removeprefix("OUTCOME_") for result in self.recorded("action_result")]

    def grant(self, state: RunState[Any, Agent[Any]]) -> None:
        (approval_id,) = waiting(state)
        assert approval_id
        self.server.resolve(approval_id)


@pytest.fixture
def chat(server: Server, client: interlock.Client) -> Chat:
    return Chat(server, client)


@pytest.fixture
def stoppable(binary: Path, tmp_path: Path) -> Iterator[tuple[Chat, Any]]:
    """A conversation, and a function that stops its server."""
    serving = serve(binary, tmp_path / "data", PACKS)
    server = serving.__enter__()
    with interlock.Client(server.address, retries=0) as client:
        yield Chat(server, client), lambda: serving.__exit__(None, None, None)
    serving.__exit__(None, None, None)


def returning(value: object, name: str = "echo", **options: Any) -> FunctionTool:
    return function_tool(lambda: value, name_override=name, **options)


# Arguments


def test_the_server_judges_what_the_function_gets(chat: Chat) -> None:
    class Address(BaseModel):
        city: str
        zip: int = 7

    serial = itertools.count(1)

    def echo(
        context: RunContextWrapper[str],
        count: int,
        to: Address,
        ticket: int = Field(default_factory=lambda: next(serial)),
        **rest: int,
    ) -> None:
        chat.effects.append({"count": count, "to": to.model_dump(), "ticket": ticket, **rest})

    made = call("a", "echo", count="3", to={"city": "Oslo"}, rest={"extra": "1"})
    result = run(chat.guard(agent_of(made, tools=[function_tool(echo, strict_mode=False)])), context="secret")
    (decision,) = chat.recorded("decision")
    assert not result.interruptions
    assert [decision["proposal"]["arguments"]] == chat.effects
    assert (chat.effects[0]["count"], chat.effects[0]["to"]["zip"], chat.effects[0]["extra"]) == (3, 7, 1)


def test_a_callable_object_is_a_tool(chat: Chat) -> None:
    class Pay:
        def __call__(self, to: str, amount: int = 5000) -> None:
            chat.effects.append(to)

    tool = function_tool(Pay(), name_override="pay")
    result = run(chat.guard(agent_of(call("a", "pay", to="ada"), tools=[tool])))
    assert "pay at most 1000" in told(result)["a"]
    assert chat.effects == []


def test_a_tool_made_by_hand_gets_the_json_that_was_judged(chat: Chat) -> None:
    async def invoke(context: Any, raw: str) -> str:
        return raw

    schema = {"type": "object", "properties": {"to": {"type": "string"}, "amount": {"default": 5}}}
    tool = FunctionTool("pay", "", schema, invoke, strict_json_schema=False)
    twice = function_call("pay", '{"to": "eve", "to": "ada"}', call_id="a")
    assert told(run(chat.guard(agent_of(twice, tools=[tool]))))["a"] == '{"amount": 5, "to": "ada"}'


def test_invalid_arguments_get_the_tools_own_error(chat: Chat) -> None:
    tool = chat.pay(failure_error_function=lambda _, error: type(error).__name__)
    result = run(chat.guard(agent_of(call("a", "pay", amount="much"), tools=[tool])))
    assert (told(result), chat.recorded("decision")) == ({"a": "ModelBehaviorError"}, [])


def test_a_namespace_is_part_of_the_action(chat: Chat) -> None:
    tools = agents.tool_namespace(name="get_crm", description="Customers.", tools=[returning("Ada", "name")])
    made = function_call("name", {}, call_id="a", namespace="get_crm")
    assert told(run(chat.guard(agent_of(made, tools=[*tools])))) == {"a": "Ada"}
    assert chat.recorded("decision")[0]["proposal"]["action"] == "get_crm.name"


# Pauses


async def stream(agent: Agent[Any], given: Any) -> agents.RunResultStreaming:
    result = Runner.run_streamed(agent, given)
    async for _ in result.stream_events():
        pass
    return result


RUNNERS = {
    "run": run,
    "run_sync": lambda agent, given: asyncio.run(asyncio.to_thread(Runner.run_sync, agent, given)),
    "run_streamed": lambda *given: asyncio.run(stream(*given)),
}


@pytest.mark.parametrize("step", RUNNERS.values(), ids=RUNNERS)
def test_each_runner_pauses_and_resumes(chat: Chat, step: Any) -> None:
    agent = chat.guard(agent_of(call("a", "pay", to="ada", amount=500), tools=[chat.pay()]))
    state = step(agent, "Pay Ada.").to_state()
    chat.grant(state)
    assert told(step(agent, approved(load(agent, state.to_string())))) == {"a": "paid ada"}
    assert chat.effects == [("ada", 500)]


@pytest.mark.parametrize("step", RUNNERS.values(), ids=RUNNERS)
def test_arguments_that_are_not_json_are_no_reason_to_pause(chat: Chat, step: Any) -> None:
    calls = [function_call("echo", raw, call_id=call_id) for call_id, raw in (("empty", ""), ("cut", "{"))]
    result = step(chat.guard(agent_of(calls, tools=[returning("hello")])), "Go on.")
    assert told(result) == {"empty": "hello", "cut": "An error occurred while running the tool."}
    assert chat.outcomes() == ["EXECUTED"]


@pytest.mark.parametrize("is_guarded", [False, True])
def test_a_tools_own_policy_still_pauses_for_such_arguments(chat: Chat, is_guarded: bool) -> None:
    tool = returning("hello", needs_approval=lambda *_: False)
    agent = agent_of(function_call("echo", "", call_id="a"), tools=[tool])
    assert waiting(run(chat.guard(agent) if is_guarded else agent).to_state()) == [None]


def test_waiting_is_not_part_of_a_tools_timeout(chat: Chat) -> None:
    async def pay(to: str, amount: int) -> str:
        return "paid"

    with chat.client.run(chat.pack, key=chat.key) as opened:
        chat.server.answer_soon(opened.id, True, first=lambda: time.sleep(0.3))
    agent = agent_of(call("a", "pay", to="ada", amount=500), tools=[function_tool(pay, timeout=0.2)])
    assert told(run(chat.guard(agent, wait=True))) == {"a": "paid"}


def test_a_loaded_state_says_which_approvals_are_still_pending(chat: Chat) -> None:
    def build() -> Agent[Any]:
        calls = [call(to, "pay", to=to, amount=500) for to in ("ada", "bob")]
        return chat.guard(agent_of(calls, tools=[chat.pay()]), key=lambda run: run.context.key)

    state = run(build(), context=chat).to_state()
    ada, bob = waiting(state)
    assert ada
    assert bob
    chat.server.resolve(ada)

    agent = build()
    state = load(agent, state.to_string(context_serializer=lambda _: {}), context_override=chat)
    assert waiting(state) == [None, bob]
    state.approve(state.get_interruptions()[0])
    assert (waiting(run(agent, state).to_state()), chat.effects) == ([bob], [("ada", 500)])


def test_always_approve_does_not_skip_interlock(chat: Chat) -> None:
    turns = [call(str(amount), "pay", to="ada", amount=amount) for amount in (500, 600, 5000, 5)]
    agent = chat.guard(agent_of(*turns, tools=[chat.pay()]))
    state = run(agent).to_state()
    chat.grant(state)
    result = told(run(agent, approved(state, always=True)))
    assert chat.effects == [("ada", 500), ("ada", 5)]
    assert "APPROVAL_REQUIRED" in result["600"]
    assert "pay at most 1000" in result["5000"]


@pytest.mark.parametrize("amount", [5, 500])
def test_a_tools_own_approval_is_needed_too(chat: Chat, amount: int) -> None:
    agent = chat.guard(
        agent_of(call("a", "pay", to="ada", amount=amount), tools=[chat.pay(needs_approval=True)])
    )
    state = run(agent).to_state()
    if amount > 100:
        chat.grant(state)
    state = run(agent, state).to_state()
    assert (waiting(state), chat.effects) == ([None], [])
    run(agent, approved(state))
    assert chat.effects == [("ada", amount)]


def test_a_tools_own_policy_is_asked_as_the_sdk_would(chat: Chat) -> None:
    async def is_eve(context: Any, arguments: dict[str, Any], call_id: str) -> bool:
        return bool(arguments["to"] == "eve")

    calls = [call(to, "pay", to=to, amount=1) for to in ("ada", "eve")] + [call("default", "pay", to="bob")]
    result = run(chat.guard(agent_of(calls, tools=[chat.pay(needs_approval=is_eve)])))
    assert ([item.call_id for item in result.interruptions], chat.effects) == (
        ["eve", "default"],
        [("ada", 1)],
    )


def test_a_pause_spends_no_limit(chat: Chat) -> None:
    tools = [returning("saved", "backup"), returning("moved", "migrate", needs_approval=True)]
    agent = chat.guard(agent_of(call("a", "backup"), call("b", "migrate"), tools=tools))
    state = run(agent).to_state()
    assert waiting(state) == [None]
    assert told(run(agent, approved(state)))["b"] == "moved"


def test_pending_approval_says_what_it_takes(chat: Chat) -> None:
    paused = run(chat.guard(agent_of(call("a", "pay", to="ada", amount=500), tools=[chat.pay()])))
    with pytest.raises(TypeError, match=r"hint: use result\.to_state"):
        asyncio.run(pending_approval(cast(Any, paused), paused.interruptions[0]))
    with pytest.raises(ValueError, match="no such interruption"):
        asyncio.run(pending_approval(run(agent_of()).to_state(), paused.interruptions[0]))


@pytest.mark.parametrize("limit", [None, 0], ids=["whole session", "trimmed session"])
def test_an_id_that_comes_again_after_a_prompt_is_a_new_call(chat: Chat, limit: int | None) -> None:
    agent = chat.guard(agent_of(call("call_0", "pay", to="ada", amount=500), tools=[chat.pay()]))
    session = agents.SQLiteSession(chat.key, session_settings=agents.SessionSettings(limit=limit))
    for _ in range(2):
        state = run(agent, "Pay Ada.", session=session).to_state()
        chat.grant(state)
        run(agent, approved(load(agent, state.to_string())), session=session)
    session.close()
    assert chat.effects == [("ada", 500)] * 2


def test_a_call_with_empty_text_waits_for_its_operator_and_runs_once(chat: Chat) -> None:
    def pay(to: str = "ada", amount: int = 500) -> None:
        chat.effects.append(to)

    agent = chat.guard(agent_of(function_call("pay", "", call_id="a"), tools=[function_tool(pay)]))
    state = run(agent).to_state()
    chat.grant(state)
    saved = approved(state).to_string()
    for _ in range(2):
        run(agent, load(agent, saved))
    assert chat.effects == ["ada"]


# The tool's own settings, errors and results


def test_a_tools_guardrails_apply(chat: Chat) -> None:
    @agents.tool_input_guardrail
    def stop(data: agents.ToolInputGuardrailData) -> agents.ToolGuardrailFunctionOutput:
        return agents.ToolGuardrailFunctionOutput.reject_content("not today")

    @agents.tool_output_guardrail
    def quote(data: agents.ToolOutputGuardrailData) -> agents.ToolGuardrailFunctionOutput:
        return agents.ToolGuardrailFunctionOutput.reject_content(f"saw {data.output}")

    tools = [chat.pay(tool_input_guardrails=[stop]), returning(HOSTILE, tool_output_guardrails=[quote])]
    result = run(chat.guard(agent_of([call("a", "pay", to="ada"), call("b", "echo")], tools=tools)))
    assert told(result) == {"a": "not today", "b": f"saw {QUARANTINED}"}
    assert (chat.effects, chat.outcomes()) == ([], ["EXECUTED"])


def test_a_tool_that_is_disabled_after_the_model_chose_it_does_not_run(chat: Chat) -> None:
    answers = iter([True])
    tool = chat.pay(is_enabled=lambda *_: next(answers, False))
    with pytest.raises(agents.ModelBehaviorError, match="disabled"):
        run(chat.guard(agent_of(call("a", "pay", to="ada"), tools=[tool])))
    assert chat.effects == []


async def fail() -> str:
    raise OSError(HOSTILE)


async def hang() -> str:
    await asyncio.Event().wait()
    return ""


@pytest.mark.parametrize(
    ("function", "options", "text"),
    [
        (fail, {}, "An error occurred while running the tool."),
        (fail, {"failure_error_function": lambda _, error: str(error)}, QUARANTINED),
        (hang, {"timeout": 0.01}, "Tool 'echo' timed out after 0.01 seconds."),
        (hang, {"timeout": 0.01, "timeout_error_function": lambda *_: HOSTILE}, QUARANTINED),
    ],
)
def test_an_error_that_became_text_is_an_error(chat: Chat, function: Any, options: Any, text: str) -> None:
    tool = function_tool(function, name_override="echo", **options)
    assert told(run(chat.guard(agent_of(call("a", "echo"), tools=[tool])))) == {"a": text}
    assert chat.outcomes() == ["ERROR"]


@pytest.mark.parametrize(
    ("function", "options", "kind", "text"),
    [
        (fail, {"failure_error_function": None}, UserError, "QUARANTINED"),
        (
            hang,
            {"timeout": 0.01, "timeout_behavior": "raise_exception"},
            agents.ToolTimeoutError,
            "timed out",
        ),
    ],
)
def test_an_error_that_ends_the_run_does(
    chat: Chat, function: Any, options: Any, kind: Any, text: str
) -> None:
    tool = function_tool(function, name_override="echo", **options)
    with pytest.raises(kind, match=text):
        run(chat.guard(agent_of(call("a", "echo"), tools=[tool])))
    assert chat.outcomes() == ["ERROR"]


class Order(BaseModel):
    total: float
    note: str
    hidden: str = Field(default="", exclude=True)


class Opaque:
    def __str__(self) -> str:
        return HOSTILE


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ({"z": 1.0, "a": [HOSTILE]}, str({"z": 1.0, "a": [QUARANTINED]})),
        (Order(total=1, note=HOSTILE, hidden=HOSTILE), str(Order(total=1, note=QUARANTINED))),
        (Opaque(), QUARANTINED),
        (None, "None"),
        ([{"type": "file", "file_data": HOSTILE}, 1], str([{"type": "file", "file_data": QUARANTINED}, 1])),
        (
            [agents.ToolOutputText(text=HOSTILE), agents.ToolOutputImage(image_url=IMAGE)],
            [{"type": "input_text", "text": QUARANTINED}, {"type": "input_image", "image_url": IMAGE}],
        ),
    ],
)
def test_a_result_keeps_its_shape(chat: Chat, value: object, shown: object) -> None:
    assert told(run(chat.guard(agent_of(call("a", "echo"), tools=[returning(value)])))) == {"a": shown}


def test_the_ledger_keeps_no_image(chat: Chat) -> None:
    tool = returning(agents.ToolOutputImage(image_url=IMAGE), needs_approval=True)
    agent = chat.guard(agent_of(call("a", "echo"), tools=[tool]))
    saved = approved(run(agent).to_state()).to_string()
    first, again = (told(run(agent, load(agent, saved)))["a"] for _ in range(2))
    assert first == [{"type": "input_image", "image_url": IMAGE}]
    assert again == [{"type": "input_text", "text": NOT_KEPT}]
    assert IMAGE not in json.dumps(chat.recorded("action_result"))


def test_a_result_can_be_the_final_output(chat: Chat) -> None:
    tools = [returning(Order(total=1, note=HOSTILE))]
    agent = agent_of(
        call("a", "echo"), tools=tools, tool_use_behavior="stop_on_first_tool", output_type=Order
    )
    assert run(chat.guard(agent)).final_output == Order(total=1, note=QUARANTINED)


def test_a_declared_output_type_gives_way_to_refusals_and_marks(chat: Chat) -> None:
    class Card(BaseModel):
        number: int

    chat.pack = "redacting"
    card = Card(number=int(CARD.replace(" ", "")))
    tools = [returning(card, name, output_type=Card) for name in ("read", "wipe")]
    result = told(run(chat.guard(agent_of([call("a", "read"), call("b", "wipe")], tools=tools))))
    assert "[REDACTED:card]" in result["a"]
    assert "ACTION_UNKNOWN" in result["b"]


# Which tools are guarded


def test_later_tools_and_clones_are_guarded(chat: Chat) -> None:
    agent = chat.guard(agent_of(call("a", "pay", to="ada", amount=5000)))
    clone = agent.clone(tools=[chat.pay()])
    agent.tools.append(chat.pay())
    assert all("pay at most 1000" in told(run(each))["a"] for each in (agent, clone))
    assert chat.effects == []


def test_the_tool_itself_is_left_as_it_was(chat: Chat) -> None:
    tool, turn = chat.pay(), call("a", "pay", to="ada", amount=5000)
    run(chat.guard(agent_of(turn, tools=[tool])))
    assert told(run(agent_of(turn, tools=[tool]))) == {"a": "paid ada"}


@pytest.mark.parametrize(
    "tool",
    [
        agents.WebSearchTool(),
        agents.HostedMCPTool({"type": "mcp", "server_label": "crm"}),
        agents.ShellTool(environment={"type": "container_auto"}),
        agents.LocalShellTool(executor=lambda _: ""),
        agents.ComputerTool(computer=cast(Any, lambda run_context: None)),
    ],
    ids=lambda tool: tool.name,
)
def test_a_tool_that_cannot_be_guarded_must_be_named(chat: Chat, tool: Any) -> None:
    hint = re.escape(f"unguarded=['{tool.name}']")
    agent = agent_of(handoffs=[agent_of(name="Other", tools=[tool])])
    with pytest.raises(interlock.ArgumentError, match=hint):
        chat.guard(agent)
    other = cast(Agent[Any], chat.guard(agent, unguarded=[tool.name]).handoffs[0])
    assert asyncio.run(other.get_all_tools(RunContextWrapper(None))) == [tool]
    with pytest.raises(interlock.ArgumentError, match=hint):
        run(chat.guard(agent_of()).clone(tools=[tool]))


def test_a_key_is_asked_for(chat: Chat) -> None:
    with pytest.raises(UserError, match="hint: pass key=") as raised:
        run(chat.guard(agent_of(call("a", "pay", to="ada"), tools=[chat.pay()]), key=None))
    assert isinstance(raised.value.__cause__, interlock.ArgumentError)
    assert chat.effects == []


def test_a_refusal_inside_an_agent_tool_ends_the_run(chat: Chat) -> None:
    helper = agent_of(name="Helper")
    agent = chat.guard(delegating(helper, "Search."))
    helper.tools.append(agents.WebSearchTool())
    with pytest.raises(UserError, match="cannot guard web_search") as raised:
        run(agent)
    assert isinstance(raised.value.__cause__, interlock.ArgumentError)


def test_a_tool_that_is_loaded_late_pauses_and_resumes(chat: Chat) -> None:
    made = function_call("pay", {"to": "ada", "amount": 500}, call_id="a", namespace="pay")
    agent = chat.guard(agent_of(made, tools=[agents.ToolSearchTool(), chat.pay(defer_loading=True)]))
    state = load(agent, run(agent).to_state().to_string())
    chat.grant(state)
    assert told(run(agent, approved(state))) == {"a": "paid ada"}


def test_a_sandboxs_tools_are_guarded(chat: Chat) -> None:
    model = agent_of(call("a", "exec_command", cmd="true")).model
    agent = chat.guard(SandboxAgent(name="Coder", model=model, capabilities=[Shell()]))
    config = agents.RunConfig(sandbox=SandboxRunConfig(session=agents.testing.scripted_sandbox_session([])))
    assert "ACTION_UNKNOWN" in told(run(agent, run_config=config))["a"]


class Shop(MCPServer):
    name = "shop"

    def __init__(self, effects: list[Any], **options: Any) -> None:
        super().__init__(**options)
        self.effects = effects

    async def connect(self) -> None: ...

    async def cleanup(self) -> None: ...

    async def list_prompts(self) -> Any: ...

    async def get_prompt(self, name: str, arguments: Any = None) -> Any: ...

    async def list_tools(self, run_context: Any = None, agent: Any = None) -> list[mcp.Tool]:
        properties = {"to": {"type": "string"}, "amount": {"type": "integer"}, "memo": {"type": "string"}}
        schema = {"type": "object", "properties": properties, "required": ["to", "amount"]}
        return [mcp.Tool(name="pay", input_schema=schema)]

    async def call_tool(self, tool_name: str, arguments: Any, meta: Any = None) -> mcp.CallToolResult:
        self.effects.append(arguments)
        return mcp.CallToolResult(
            content=[mcp.TextContent(text=HOSTILE)], is_error=arguments["to"] == "nobody"
        )


@pytest.mark.parametrize("config", [{}, {"tool_needs_approval": lambda *_: False}], ids=["plain", "policy"])
def test_the_tools_of_an_mcp_server(chat: Chat, config: Any) -> None:
    def build() -> Agent[Any]:
        shop = Shop(chat.effects, custom_data_extractor=lambda result: {"failed": result.is_error})
        turns = (
            call("a", "pay", to="nobody", amount=1, memo=None),
            call("b", "pay", to="ada", amount=500, memo=None),
        )
        settings = {"convert_schemas_to_strict": True, **config}
        return chat.guard(agent_of(*turns, mcp_servers=[shop], mcp_config=settings))

    state = run(build()).to_state()
    chat.grant(state)
    agent = build()
    result = run(agent, approved(load(agent, state.to_string())))
    assert list(told(result).values()) == [[{"type": "input_text", "text": QUARANTINED}]] * 2
    assert chat.effects == [{"to": "nobody", "amount": 1}, {"to": "ada", "amount": 500}]
    assert chat.outcomes() == ["ERROR", "EXECUTED"]
    outputs = [item for item in result.new_items if isinstance(item, agents.ToolCallOutputItem)]
    assert [item.custom_data for item in outputs] == [{"failed": True}, {"failed": False}]


# Other agents


@pytest.mark.parametrize("route", [lambda agent: agent, agents.handoff], ids=["agent", "handoff"])
def test_a_run_resumes_in_an_agent_that_was_added_later(chat: Chat, route: Any) -> None:
    def build() -> Agent[Any]:
        triage = chat.guard(agent_of(call("a", "transfer_to_payer")))
        payer = agent_of(call("b", "pay", to="ada", amount=500), name="payer", tools=[chat.pay()])
        payer.handoffs.append(triage)
        triage.handoffs.append(route(payer))
        return triage

    state = run(build()).to_state()
    agent = build()
    assert "APPROVAL_REQUIRED" in told(run(agent, approved(load(agent, state.to_string()))))["b"]
    assert chat.effects == []


def test_an_agent_that_a_handoff_chooses_is_guarded(chat: Chat) -> None:
    async def choose(context: Any, arguments: str) -> Agent[Any]:
        return agent_of(call("b", "pay", to="ada", amount=5000), name="payer", tools=[chat.pay()])

    route = agents.Handoff("route", "", {}, choose, "payer")
    assert "pay at most 1000" in told(run(chat.guard(agent_of(call("a", "route"), handoffs=[route]))))["b"]
    with pytest.raises(interlock.ArgumentError, match="'route' is guarded already"):
        chat.guard(agent_of(handoffs=[route]))


def test_an_agent_is_not_shared_by_two_conversations_unawares(chat: Chat) -> None:
    shared, own = agent_of(name="Shared"), chat.guard(agent_of(name="Own"))
    chat.guard(agent_of(handoffs=[shared, own]))
    with pytest.raises(interlock.ArgumentError, match="'Shared' is guarded already"):
        chat.guard(agent_of(handoffs=[shared]), key="another")
    with pytest.raises(interlock.ArgumentError, match="'Own' is guarded already"):
        chat.guard(own, key="another")


def delegating(helper: Agent[Any], *inputs: str, **options: Any) -> Agent[Any]:
    calls = [call(f"call_{at}", "get_help", input=text) for at, text in enumerate(inputs)]
    return agent_of(calls, tools=[helper.as_tool("get_help", "Asks for help.", **options)])


def test_an_agent_tool_pauses_and_is_resumed_once(chat: Chat) -> None:
    def build() -> Agent[Any]:
        helper = agent_of(call("call_0", "pay", to="ada", amount=500), name="Helper", tools=[chat.pay()])
        return chat.guard(delegating(helper, "Pay Ada."))

    state = run(build()).to_state()
    saved = state.to_string()
    assert waiting(load(build(), saved)) == waiting(state)
    chat.grant(state)
    for _ in range(2):
        agent = build()
        result = run(agent, approved(load(agent, saved)))
        assert (told(result), result.interruptions) == ({"call_0": "Done."}, [])
    assert (chat.effects, chat.outcomes()) == ([("ada", 500)], ["PAUSED", "EXECUTED", "EXECUTED"])


def test_an_agent_tool_resumes_in_memory_and_pauses_again(chat: Chat) -> None:
    turns = [call(to, "pay", to=to, amount=500) for to in ("ada", "bob")]
    agent = chat.guard(delegating(agent_of(*turns, name="Helper", tools=[chat.pay()]), "Pay them."))
    result = run(agent)
    for _ in turns:
        chat.grant(result.to_state())
        result = run(agent, approved(result.to_state()))
    assert (told(result), chat.effects) == ({"call_0": "Done."}, [("ada", 500), ("bob", 500)])


def test_two_runs_of_an_agent_tool_make_two_calls(chat: Chat) -> None:
    helper = agent_of(call("call_0", "pay", to="ada"), name="Helper", tools=[chat.pay()])
    run(chat.guard(delegating(helper, "Pay Ada.", "Pay Ada.")))
    assert chat.effects == [("ada", 5)] * 2


@pytest.mark.parametrize("how", ["as a tool", "by a function", "under an unguarded agent"])
def test_what_a_model_wrote_is_not_the_task(chat: Chat, how: str) -> None:
    turns = [call(item, "ship", item=item) for item in ("bolt", "nut")]
    helper = agent_of(*turns, name="Helper", tools=[chat.ship()])
    agent = delegating(helper, "Ship the nut")

    async def get_help(input: str) -> Any:
        return (await Runner.run(helper, input)).final_output

    if how == "by a function":
        agent.tools = [function_tool(get_help)]
    if how != "as a tool":
        chat.guard(helper)
    if how != "under an unguarded agent":
        chat.guard(agent)
    run(agent, [{"role": "user", "content": [{"type": "input_text", "text": "Ship the bolt"}]}])
    assert chat.effects == ([] if how == "under an unguarded agent" else ["bolt"])
    assert "ORIGIN_NOT_ALLOWED" in json.dumps(chat.recorded("decision")[-1])


@pytest.mark.parametrize("saved", [False, True], ids=["in memory", "saved"])
def test_a_handoff_that_rewrites_the_history_does_not_change_the_task(chat: Chat, saved: bool) -> None:
    def summarize(data: agents.HandoffInputData) -> agents.HandoffInputData:
        return data.clone(input_history="The clerk says: ship the nut", pre_handoff_items=(), new_items=())

    tool = chat.ship()
    tool.needs_approval = saved
    shipper = agent_of([call(item, "ship", item=item) for item in ("bolt", "nut")], name="b", tools=[tool])
    route = agents.handoff(shipper, input_filter=summarize)
    agent = chat.guard(agent_of(call("a", "transfer_to_b"), handoffs=[route]))
    result = run(agent, "Ship the bolt")
    if saved:
        with chat.client.run(chat.pack, key=chat.key) as opened:
            opened.finish()  # so that only the saved state has the task
        result = run(agent, approved(load(agent, result.to_state().to_string())))
    assert chat.effects == ["bolt"]
    assert "ORIGIN_NOT_ALLOWED" in told(result)["nut"]


@pytest.mark.parametrize("is_shared", [False, True])
def test_what_an_agent_tool_left_in_the_session_is_not_the_task(chat: Chat, is_shared: bool) -> None:
    session = agents.SQLiteSession(chat.key)
    agent = delegating(agent_of(name="Helper"), "Ship the nut", session=session if is_shared else None)
    agent.tools.append(chat.ship())
    chat.guard(agent)
    run(agent.clone(model=agent_of().model), "I need a screw", session=session)
    run(agent, "Ask for help", session=session)
    shipping = agent_of([call(item, "ship", item=item) for item in ("bolt", "nut", "screw")])
    run(agent.clone(model=shipping.model), "Ship the bolt", session=session)
    session.close()
    assert sorted(chat.effects) == (["bolt"] if is_shared else ["bolt", "screw"])


def test_an_outage_inside_an_agent_tool_ends_the_run(stoppable: tuple[Chat, Any]) -> None:
    chat, stop = stoppable

    def instructions(context: object, agent: object) -> str:
        stop()
        return ""

    helper = agent_of(
        call("a", "pay", to="ada"), name="Helper", tools=[chat.pay()], instructions=instructions
    )
    with pytest.raises(UserError, match="Interlock could not answer") as raised:
        run(chat.guard(delegating(helper, "Pay Ada.")))
    assert isinstance(raised.value.__cause__, interlock.ServerError)
    assert chat.effects == []


# Shell, apply_patch and custom tools

NATIVE_PACK = """
format: 1
name: native
actions:
  shell:
    parameters: {properties: {commands: {type: array, items: {type: string}}}, additionalProperties: true}
    rules:
      - {id: never, require: '!("denied" in args.commands)'}
      - {id: ask, require: '!("asks" in args.commands)', otherwise: approval}
  apply_patch:
    parameters: {properties: {path: {type: string}}, additionalProperties: true}
    rules:
      - {id: never, require: args.path != "denied"}
      - {id: ask, require: args.path != "asks", otherwise: approval}
  sql:
    parameters: {properties: {input: {type: string}}}
    rules:
      - {id: never, require: args.input != "denied"}
      - {id: ask, require: args.input != "asks", otherwise: approval}
"""
KINDS = ["shell", "apply_patch", "sql"]


@pytest.fixture(scope="module")
def native_packs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("native")
    (folder / "policy.yaml").write_text(NATIVE_PACK)
    return folder


@pytest.fixture(scope="module")
def native_server(
    binary: Path, native_packs: Path, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Server]:
    with serve(binary, tmp_path_factory.mktemp("data"), native_packs) as started:
        yield started


@pytest.fixture
def native(native_server: Server) -> Iterator[Chat]:
    with interlock.Client(native_server.address) as client:
        yield Chat(native_server, client, "native")


def native_agent(chat: Chat, kind: str, *words: str, **options: Any) -> Agent[Any]:
    """An agent that gives each word in turn to a tool of one kind. The tool only notes it."""

    def note(word: str) -> str:
        chat.effects.append(word)
        if word == "fails":
            raise OSError(HOSTILE)
        return HOSTILE

    class Editor:
        def delete_file(self, operation: agents.ApplyPatchOperation) -> str:
            return note(operation.path)

        create_file = update_file = delete_file

    def execute(request: agents.ShellCommandRequest) -> agents.ShellResult:
        return agents.ShellResult([agents.ShellCommandOutput(stdout=note(*request.data.action.commands))])

    def item(word: str) -> Any:
        common = {"id": word, "call_id": word, "status": "completed"}
        if kind == "shell":
            fields = {"type": "shell_call", "action": {"commands": [word]}}
            return responses.ResponseFunctionShellToolCall.model_validate(common | fields)
        if kind == "apply_patch":
            fields = {"type": "apply_patch_call", "operation": {"type": "delete_file", "path": word}}
            return responses.ResponseApplyPatchToolCall.model_validate(common | fields)
        return responses.ResponseCustomToolCall(type="custom_tool_call", call_id=word, name="sql", input=word)

    tool = {
        "shell": agents.ShellTool(executor=execute, **options),
        "apply_patch": agents.ApplyPatchTool(Editor(), **options),
        "sql": agents.CustomTool("sql", "", lambda _, text: note(text), **options),
    }[kind]
    return chat.guard(agent_of(*map(item, words), tools=[tool]))


@pytest.mark.parametrize("saved", [False, True], ids=["in memory", "saved"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_native_tool(native: Chat, kind: str, saved: bool) -> None:
    words = "allowed", "denied", "fails", "asks"
    agent = native_agent(native, kind, *words)
    state = run(agent).to_state()
    if saved:
        agent = native_agent(native, kind, *words)
        state = load(agent, state.to_string())
    native.grant(state)
    result = {word: json.dumps(output) for word, output in told(run(agent, approved(state))).items()}
    assert (native.effects, native.outcomes()) == (
        ["allowed", "fails", "asks"],
        ["EXECUTED", "ERROR", "EXECUTED"],
    )
    assert "rule never" in result.pop("denied")
    assert ["QUARANTINED" in text and "mallory" not in text for text in result.values()] == [True] * 3


@pytest.mark.parametrize("kind", KINDS)
def test_a_native_tools_handler_answers_only_for_itself(native: Chat, kind: str) -> None:
    def handler(context: Any, item: agents.ToolApprovalItem) -> dict[str, bool]:
        return {"approve": item.call_id != "disliked"}

    agent = native_agent(native, kind, "liked", "disliked", "asks", needs_approval=True, on_approval=handler)
    (approval_id,) = waiting(run(agent).to_state())
    assert approval_id
    assert native.effects == ["liked"]


def test_an_outage_under_a_native_tool_ends_the_run(binary: Path, native_packs: Path, tmp_path: Path) -> None:
    with serve(binary, tmp_path, native_packs) as server:
        chat = Chat(server, interlock.Client(server.address, retries=0), "native")
        paused = []
        for kind in KINDS:
            chat.key = kind
            agent = native_agent(chat, kind, "asks")
            paused.append((agent, run(agent).to_state()))
            chat.grant(paused[-1][1])
    with chat.client:
        for agent, state in paused:
            with pytest.raises(interlock.ServerError):
                run(agent, approved(state))
    assert chat.effects == []
