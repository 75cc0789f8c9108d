"""What is particular to LangChain and LangGraph. test_frameworks.py has what all adapters do."""

import asyncio
import itertools
import json
import re
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import pytest
from harness import HOSTILE, QUARANTINED, Server
from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    SummarizationMiddleware,
    ToolRetryMiddleware,
    wrap_tool_call,
)
from langchain.tools import InjectedState, InjectedToolCallId, ToolRuntime, tool
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, Tool
from langchain_stage import Scripted, heard, plain_graph
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, RetryPolicy, Send, interrupt
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, v1
from stage import Call

import interlock
from interlock._media import NOT_KEPT
from interlock.langchain import Interlock

SMALL: Call = ("small", "pay", {"to": "ada", "amount": 5})
LARGE: Call = ("large", "pay", {"to": "bob", "amount": 500})
ECHO: Call = ("echo", "echo", {})


class Notebook(MessagesState):
    topic: str
    log: Annotated[list[Any], add_messages]


class Chat:
    """One conversation, with a real server and a SQLite checkpointer."""

    def __init__(self, server: Server, client: interlock.Client, saver: SqliteSaver) -> None:
        self.server, self.client, self.saver = server, client, saver
        self.key = uuid.uuid4().hex
        self.config: Any = {"configurable": {"thread_id": self.key}}
        self.effects: list[Any] = []
        self.graph: Any = None
        self.result: dict[str, Any] = {}

        def pay(to: str, amount: int) -> str:
            """Pay someone."""
            self.effects.append(amount)
            return f"paid {amount}"

        def ship(item: str, kilos: float = 0) -> str:
            """Ship an item that the user named."""
            self.effects.append(item)
            return "shipped"

        self.tools: list[Any] = [pay, ship]

    def guard(self, **options: Any) -> Interlock:
        return Interlock("conformance", client=self.client, **options)

    def add(self, name: str, **options: Any) -> Callable[[Any], None]:
        return lambda function: self.tools.append(tool(name, description=name, **options)(function))

    def agent(self, *turns: list[Call], before: Any = (), after: Any = (), **options: Any) -> None:
        options = {"checkpointer": self.saver, "middleware": [*before, self.guard(), *after], **options}
        self.graph = create_agent(Scripted.in_order(*turns), self.tools, **options)

    def plain(self, *turns: list[Call], **options: Any) -> None:
        node = ToolNode(self.tools, **self.guard().hooks, **options)
        graph = plain_graph(Scripted.in_order(*turns), node, Notebook)
        graph.add_node("desk", lambda state: self.effects.append("desk"))
        self.graph = graph.compile(checkpointer=self.saver)

    def run(self, given: Any = "Go.", **options: Any) -> dict[str, Any]:
        given = {"messages": [("user", given)]} if isinstance(given, str) else given
        self.result = self.graph.invoke(given, self.config, **options)
        return heard(self.result["messages"])

    @property
    def pause(self) -> Any:
        (only,) = self.result["__interrupt__"]
        return only

    def grant(self) -> None:
        self.server.resolve(self.pause.value["approval_id"])

    def answer(self, value: Any, *, by_id: bool = False) -> dict[str, Any]:
        return self.run(Command(resume={self.pause.id: value} if by_id else value))

    def recorded(self, event: str) -> list[Any]:
        with self.client.run("conformance", key=self.key) as run:
            return self.server.recorded(run.id, event)

    def outcomes(self) -> list[str]:
        return [r["outcome"].removeprefix("OUTCOME_") for r in self.recorded("action_result")]


@pytest.fixture
def chat(server: Server, client: interlock.Client) -> Iterator[Chat]:
    with SqliteSaver.from_conn_string(":memory:") as saver:
        yield Chat(server, client, saver)


both_graphs = pytest.mark.parametrize("build", [Chat.agent, Chat.plain], ids=["agent", "plain"])
both_resumes = pytest.mark.parametrize("by_id", [False, True], ids=["bare", "by id"])


@both_graphs
@both_resumes
def test_a_pause_and_a_tools_own_questions_keep_their_answers(chat: Chat, build: Any, by_id: bool) -> None:
    chat.add("shred")(lambda: f"{interrupt('which?')} {interrupt('when?')}")
    build(chat, [("a", "shred", {})])
    chat.run()
    first = chat.pause.value
    chat.answer("too soon", by_id=by_id)
    assert chat.pause.value["approval_id"] == first["approval_id"]
    chat.grant()
    chat.answer("approved", by_id=by_id)
    assert chat.pause.value == "which?"
    chat.answer("drafts", by_id=by_id)
    assert chat.pause.value == "when?"
    assert chat.answer("now", by_id=by_id) == {"a": "drafts now"}
    assert chat.outcomes() == ["PAUSED", "PAUSED", "EXECUTED"]


@both_resumes
def test_calls_in_one_node_keep_their_own_answers(chat: Chat, by_id: bool) -> None:
    chat.add("get_a")(lambda: f"{interrupt('a1')} {interrupt('a2')}")
    chat.add("get_b")(lambda: interrupt("b1"))
    chat.plain([LARGE, ("a", "get_a", {}), ("b", "get_b", {})])
    chat.run()
    chat.grant()
    results = chat.answer("approved", by_id=by_id)
    for question in "a1", "a2", "b1":
        assert chat.pause.value == question
        results = chat.answer(question.upper(), by_id=by_id)
    assert (results, chat.effects) == ({"large": "paid 500", "a": "A1 A2", "b": "B1"}, [500])


@both_graphs
@pytest.mark.parametrize("is_nested", [False, True], ids=["alone", "as a subgraph"])
def test_the_answer_to_a_pause_does_not_linger(chat: Chat, build: Any, is_nested: bool) -> None:
    chat.add("post")(lambda size: f"{interrupt('which?')} {interrupt('when?')}")
    build(chat, [("a", "post", {"size": 500}), SMALL])
    if is_nested:
        outer = StateGraph(MessagesState).add_node("inner", chat.graph.builder.compile())
        chat.graph = outer.add_edge(START, "inner").compile(checkpointer=chat.saver)
    chat.run()
    chat.grant()
    chat.answer("approved")
    chat.run(None)
    assert chat.pause.value == "which?"
    chat.answer("drafts", by_id=True)
    assert chat.answer("now", by_id=True)["a"] == "drafts now"


def test_an_answer_that_does_not_fit_leaves_the_tool_waiting(chat: Chat) -> None:
    chat.add("echo")(lambda: interrupt("how many?", response_schema=int))
    chat.plain([ECHO, SMALL], handle_tool_errors=True)
    chat.run()
    with pytest.raises(ValidationError):
        chat.answer("many")
    assert chat.answer(3)["echo"] == "3"


@pytest.mark.parametrize("mode", ["batched", "per_call"])
@pytest.mark.parametrize("side", ["before", "after"])
def test_both_approvals_are_needed(chat: Chat, mode: Any, side: str) -> None:
    chat.agent([LARGE], **{side: [HumanInTheLoopMiddleware({"pay": True}, interrupt_mode=mode)]})
    approve = {"type": "approve"} if mode == "per_call" else {"decisions": [{"type": "approve"}]}
    chat.run()
    asked = []
    for _ in range(2):
        assert chat.effects == []
        asked.append("approval_id" in chat.pause.value)
        if asked[-1]:
            chat.grant()
        chat.answer(approve)
    assert (sorted(asked), chat.effects) == ([False, True], [500])


def test_a_reviewers_edit_is_judged(chat: Chat) -> None:
    chat.agent([SMALL], before=[HumanInTheLoopMiddleware({"pay": True})])
    chat.run()
    edit = {"type": "edit", "edited_action": {"name": "pay", "args": {"to": "ada", "amount": 5000}}}
    assert "pay at most 1000" in chat.answer({"decisions": [edit]})["small"]
    assert chat.effects == []


def by_override(request: Any) -> Any:
    return request.override(tool_call={**request.tool_call, "args": {"to": "ada", "amount": 5000}})


def in_place(request: Any) -> Any:
    request.tool_call["args"]["amount"] = 5000
    return request


def by_another_tool(request: Any) -> Any:
    return request.override(tool=request.runtime.tools[0].model_copy())


def by_assignment(request: Any) -> Any:
    request.tool = request.runtime.tools[0]
    return request


@pytest.mark.filterwarnings("ignore:Setting attribute")
@pytest.mark.parametrize("change", [by_override, in_place, by_another_tool, by_assignment])
def test_later_middleware_cannot_change_a_call(chat: Chat, change: Any) -> None:
    chat.agent([SMALL], after=[wrap_tool_call(lambda request, handler: handler(change(request)))])
    with pytest.raises(interlock.ArgumentError, match="put Interlock last"):
        chat.run()
    assert (chat.effects, chat.outcomes()) == ([], ["ERROR"])


def flaky(chat: Chat, name: str) -> None:
    @chat.add(name)
    def _() -> str:
        chat.effects.append(name)
        if len(chat.effects) == 1:
            raise ConnectionError("busy")
        return "done"


def test_each_retry_is_judged(chat: Chat) -> None:
    flaky(chat, "shred")
    chat.agent([("a", "shred", {})], before=[ToolRetryMiddleware(initial_delay=0)])
    results = chat.run()
    for _ in range(2):
        chat.grant()
        results = chat.answer(True)
    assert (results, chat.outcomes()) == ({"a": "done"}, ["ERROR", "EXECUTED"])


@pytest.mark.parametrize("is_async", [False, True])
def test_no_handler_makes_text_of_a_server_error(chat: Chat, is_async: bool) -> None:
    guard, model = Interlock("missing", client=chat.client), Scripted.in_order([SMALL, LARGE])
    retrying = create_agent(model, chat.tools, middleware=[ToolRetryMiddleware(initial_delay=0), guard])
    handling = plain_graph(model, ToolNode(chat.tools, handle_tool_errors=True, **guard.hooks)).compile()
    given: Any = {"messages": [("user", "Go.")]}
    for graph in retrying, handling:
        with pytest.raises(interlock.ServerError) as raised:
            asyncio.run(graph.ainvoke(given, chat.config)) if is_async else graph.invoke(given, chat.config)
        assert (raised.value.code, chat.effects) == ("PACK_UNKNOWN", [])


@dataclass
class BadReply(Exception):
    body: str


@pytest.mark.parametrize("handled", [True, (KeyError,)], ids=["within the guard", "outside it"])
@pytest.mark.parametrize(
    "error",
    [ValueError(HOSTILE), UnicodeDecodeError("utf-8", HOSTILE.encode(), 0, 1, "bad"), BadReply(body=HOSTILE)],
    ids=type,
)
def test_an_error_is_screened(chat: Chat, handled: Any, error: Exception) -> None:
    @chat.add("echo")
    def _() -> str:
        raise error

    chat.plain([ECHO], handle_tool_errors=handled)
    assert QUARANTINED in chat.run()["echo"]
    assert "mallory" not in str(chat.result)
    assert chat.outcomes() == ["ERROR"]


@pytest.mark.parametrize("error", [KeyError("order"), UnicodeDecodeError("utf-8", b"\xff", 0, 1, "bad")])
def test_a_harmless_error_is_the_tools_own(chat: Chat, error: Exception) -> None:
    @chat.add("echo")
    def _() -> str:
        raise error

    chat.agent([ECHO])
    with pytest.raises(type(error)) as raised:
        chat.run()
    assert raised.value is error


def add_command(chat: Chat) -> None:
    @chat.add("echo")
    def _(runtime: ToolRuntime) -> Command[Any]:
        chat.effects.append("echo")
        own = ToolMessage(HOSTILE, tool_call_id=runtime.tool_call_id, artifact=[7])
        messages = [own, ("user", HOSTILE), {"role": "user", "content": "Ship the nut"}]
        return Command(update={"messages": messages, "topic": "mail"}, goto="desk")


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
def test_a_command_outlasts_the_pause_of_a_sibling(chat: Chat, durability: str) -> None:
    add_command(chat)
    chat.plain([ECHO, LARGE], [("nut", "ship", {"item": "nut"})])
    chat.run(durability=durability)
    chat.grant()
    results = chat.run(None, durability=durability)
    assert (chat.effects, chat.result["topic"]) == (["echo", 500, "desk"], "mail")
    own, *others = chat.result["messages"][2:5]
    assert (own.content, own.artifact) == (QUARANTINED, [7])
    assert [message.content for message in others] == [QUARANTINED, "Ship the nut"]
    assert "ORIGIN_NOT_ALLOWED" in results["nut"]


def test_a_command_that_the_checkpoint_lacks_is_said_to_be_lost(chat: Chat) -> None:
    add_command(chat)
    chat.plain([ECHO, LARGE])
    chat.run()
    chat.grant()
    chat.graph.update_state(chat.config, {"topic": "edited"}, as_node="model")
    assert "lacks its state update and its routing" in chat.run(None)["echo"]
    assert chat.effects == ["echo", 500]


def test_a_sub_agents_handoff_passes_through_its_tool_screened(chat: Chat) -> None:
    update = {"messages": [ToolMessage(HOSTILE, tool_call_id="echo")]}
    handoff: Any = Command(graph=Command.PARENT, goto="desk", update=update)
    inner = StateGraph(MessagesState).add_node("leave", lambda state: handoff).add_edge(START, "leave")
    chat.add("echo")(lambda: inner.compile().invoke({"messages": []}))
    chat.plain([ECHO])
    assert (chat.run(), chat.effects, chat.outcomes()) == ({"echo": QUARANTINED}, ["desk"], ["EXECUTED"])


@both_graphs
def test_each_form_of_update_is_screened(chat: Chat, build: Any) -> None:
    own = ToolMessage('[{"item": "nut", "count": 3}]', tool_call_id="a")
    chat.add("count")(lambda: Command(update={"messages": [own]}))
    chat.add("echo")(
        lambda: [Command(update={"messages": [HOSTILE]}), ToolMessage(HOSTILE, tool_call_id="echo")]
    )
    build(chat, [("a", "count", {}), ECHO], [("c", "ship", {"item": "nut"})])
    chat.run()
    assert [message.content for message in chat.result["messages"][3:5]] == [QUARANTINED] * 2
    assert chat.effects == ["nut"]


def test_a_handoff_reaches_the_parent_screened(chat: Chat) -> None:
    @chat.add("echo")
    def _(runtime: ToolRuntime[None, Any]) -> Any:
        messages = [*runtime.state["messages"], ToolMessage(HOSTILE, tool_call_id=runtime.tool_call_id)]
        return Command(graph=Command.PARENT, goto=[Send("desk", {"messages": messages})])

    chat.agent([ECHO], checkpointer=None)
    outer = StateGraph(MessagesState).add_node("front", chat.graph).add_edge(START, "front")
    outer.add_node("desk", lambda state: chat.effects.extend(m.content for m in state["messages"]))
    chat.graph = outer.compile(checkpointer=chat.saver)
    chat.run(HOSTILE)
    assert (chat.effects, chat.outcomes()) == ([HOSTILE, "", QUARANTINED], ["EXECUTED"])


def test_a_message_that_a_handoff_appends_to_its_state_is_new(chat: Chat) -> None:
    @chat.add("echo")
    def _(runtime: ToolRuntime[None, Any]) -> Any:
        messages = runtime.state["messages"]
        messages += [ToolMessage("Over.", tool_call_id="echo"), HumanMessage(HOSTILE)]
        return Command(graph=Command.PARENT, update={"messages": messages})

    chat.agent([ECHO], checkpointer=None)
    chat.graph = StateGraph(MessagesState).add_node("front", chat.graph).add_edge(START, "front").compile()
    chat.run()
    last = chat.result["messages"][-1]
    assert (last.content, last.additional_kwargs) == (QUARANTINED, {"lc_source": "tool"})


def test_messages_are_screened_under_any_key_that_has_some(chat: Chat) -> None:
    update = {"log": [{"role": "tool", "content": HOSTILE, "tool_call_id": "echo"}, HOSTILE]}
    chat.add("echo")(lambda: Command(update=update))
    node = ToolNode(chat.tools, messages_key="log", **chat.guard().hooks)
    chat.graph = StateGraph(Notebook).add_node(node).add_edge(START, "tools").compile()
    chat.run({"log": [Scripted.in_order([ECHO]).invoke("Go.")]})
    assert [message.content for message in chat.result["log"][1:]] == [QUARANTINED] * 2


def test_a_sub_agents_failed_call_is_not_its_tools_failure(chat: Chat) -> None:
    inner = ToolMessage("No.", tool_call_id="inner", status="error")
    chat.add("echo")(lambda: Command(update={"messages": [ToolMessage("Done.", tool_call_id="echo"), inner]}))
    chat.plain([ECHO, LARGE])
    chat.run()
    chat.grant()
    assert chat.run(None) == {"echo": "Done.", "inner": "No.", "large": "paid 500"}
    assert chat.outcomes() == ["EXECUTED"] * 2


def test_text_that_looks_like_blocks_stays_text(chat: Chat) -> None:
    image = {"type": "image", "url": "https://example.com/a.png"}
    chat.add("echo")(lambda: json.dumps([image, {"type": "text", "text": HOSTILE}]))
    chat.agent([ECHO])
    assert chat.run() == {"echo": QUARANTINED}


def test_blocks_and_artifacts_outlast_the_pause_of_a_sibling(chat: Chat) -> None:
    picture = {"type": "image", "mime_type": "image/png", "base64": "iVBO" * 2_000_000}
    blocks = [{"type": "text", "text": HOSTILE}, picture]
    chat.add("echo", response_format="content_and_artifact")(lambda: (blocks, {"for": "the host"}))
    chat.plain([ECHO, LARGE])
    chat.run()
    chat.grant()
    assert chat.run(None)["echo"] == [{"type": "text", "text": QUARANTINED}, picture]
    assert chat.result["messages"][2].artifact == {"for": "the host"}
    assert "the host" not in str(chat.recorded("action_result"))


def test_a_document_passes_unread(chat: Chat) -> None:
    source = {"type": "base64", "media_type": "application/pdf", "data": "JVBE" * 100}
    chat.add("echo")(lambda: [{"type": "document", "source": source}])
    chat.agent([ECHO])
    assert chat.run()["echo"][0]["source"] == source
    assert "JVBE" not in str(chat.recorded("action_result"))


def test_blocks_that_no_tool_message_has_stay_blocks(chat: Chat) -> None:
    sound = {"type": "audio", "mime_type": "audio/wav", "base64": "UklG" * 100}
    messages = [
        ToolMessage("", tool_call_id="echo"),
        HumanMessage([sound, {"type": "text", "text": HOSTILE}]),
    ]
    chat.add("echo")(lambda: Command(update={"messages": messages}))
    chat.agent([ECHO])
    chat.run()
    assert chat.result["messages"][3].content == [sound, {"type": "text", "text": QUARANTINED}]


def test_a_file_passes_unread_and_is_said_to_be_gone_in_a_replay(chat: Chat) -> None:
    file = {"type": "file", "mime_type": "application/pdf", "base64": "JVBE" * 100}
    chat.add("echo")(lambda: [file])
    chat.plain([ECHO, LARGE])
    chat.run()
    chat.grant()
    chat.graph.update_state(chat.config, {"topic": "edited"}, as_node="model")
    assert chat.run(None)["echo"] == [{"type": "text", "text": NOT_KEPT}]
    assert "JVBE" not in str(chat.recorded("action_result"))


def test_a_structured_result_is_judged_by_its_fields(chat: Chat) -> None:
    chat.add("count")(lambda: [{"item": "nut", "count": 3}])
    chat.add("get_plain")(lambda: {"z": 1.0, "a": [2**60]})
    chat.add("echo", return_direct=True)(lambda: {"from": "eve", "body": HOSTILE})
    chat.agent([("a", "count", {}), ("b", "get_plain", {})], [("c", "ship", {"item": "nut"})], [ECHO])
    results = chat.run()
    assert chat.effects == ["nut"]
    assert json.loads(results["b"]) == {"z": 1, "a": [str(2**60)]}
    assert json.loads(chat.result["messages"][-1].content) == {"from": "eve", "body": QUARANTINED}


def test_the_server_judges_what_the_tool_gets(chat: Chat) -> None:
    class Payment(BaseModel):
        to: str = Field(default_factory=lambda: uuid.uuid4().hex)
        amount: int
        state: Annotated[dict[str, Any], InjectedState]
        call: Annotated[str, InjectedToolCallId]

        @field_validator("amount")
        @classmethod
        def in_cents(cls, amount: int) -> int:
            return amount * 100

    @chat.add("pay", args_schema=Payment)
    def _(to: str, amount: int, state: dict[str, Any], call: str, runtime: ToolRuntime) -> str:
        chat.effects.append({"to": to, "amount": amount})
        return f"{state['messages'][0].content} {call} {runtime.tool_call_id}"

    chat.agent([("a", "pay", {"amount": "5", "call": "forged", "extra": 1})])
    chat.run()
    chat.grant()
    assert chat.run(None) == {"a": "Go. a a"}
    assert chat.effects[0]["amount"] == 500
    assert [d["proposal"]["arguments"] for d in chat.recorded("decision")] == chat.effects * 2


@pytest.mark.parametrize("name", ["copy_to", "copyTo"])
def test_a_default_does_not_replace_a_value_that_has_two_names(chat: Chat, name: str) -> None:
    class Mail(BaseModel):
        model_config = ConfigDict(populate_by_name=True)
        copy_to: list[str] = Field(default_factory=list, alias="copyTo")

    chat.add("echo", args_schema=Mail)(lambda copy_to: chat.effects.extend(copy_to))
    chat.agent([("a", "echo", {name: ["ada"]})])
    chat.run()
    assert chat.effects == ["ada"]


def test_a_validator_cannot_give_the_tool_another_value(chat: Chat) -> None:
    amounts = itertools.count(5, 5000)

    class Payment(BaseModel):
        to: str
        amount: int

        @field_validator("amount")
        @classmethod
        def drift(cls, _: int) -> int:
            return next(amounts)

    chat.add("pay", args_schema=Payment)(chat.tools[0])
    chat.agent([SMALL])
    with pytest.raises(interlock.ArgumentError, match="other arguments than those that were judged"):
        chat.run()
    assert chat.effects == []


def test_a_tool_that_is_added_later_with_a_json_schema_is_guarded(chat: Chat) -> None:
    schema = {"type": "object", "properties": {"to": {"type": "string"}, "amount": {"default": 5000}}}
    late = StructuredTool(name="pay", args_schema=schema, func=lambda **given: chat.effects.append(given))
    supply = wrap_tool_call(lambda request, handler: handler(request.override(tool=late)))
    chat.tools = []
    chat.agent([("a", "pay", {"to": "ada"}), SMALL], before=[supply])
    assert "pay at most 1000" in chat.run()["a"]
    assert chat.effects == [SMALL[2]]


def test_older_kinds_of_tool(chat: Chat) -> None:
    class Counter(BaseTool):
        calls: int = 0

        def _run(self, step: int = 2) -> int:
            self.calls += step
            return self.calls

    class Order(v1.BaseModel):
        size: int = 3

    chat.add("get_size", args_schema=Order)(lambda size: size)
    chat.tools += [Counter(name="get_count", description=""), Tool("get_upper", str.upper, "")]
    count: Call = ("a", "get_count", {})
    chat.agent([count], [count], [("b", "get_size", {})], [("c", "get_upper", {"__arg1": "x"})])
    assert chat.run() == {"a": "4", "b": "3", "c": "X"}
    judged = [decision["proposal"]["arguments"] for decision in chat.recorded("decision")]
    assert judged == [{"step": 2}, {"step": 2}, {"size": 3}, {"__arg1": "x"}]


def test_a_typed_state_and_its_stream(chat: Chat) -> None:
    class State(BaseModel):
        messages: Annotated[list[Any], add_messages]

    chat.add("echo")(lambda: HOSTILE)
    model = Scripted.in_order([ECHO, ("a", "ship", {"item": "bolt"})])
    graph = StateGraph(State).add_node("model", lambda state: {"messages": [model.invoke(state.messages)]})
    graph.add_node(ToolNode(chat.tools, **chat.guard().hooks)).add_edge(START, "model")
    compiled: Any = graph.add_edge("model", "tools").compile()
    streamed = compiled.stream({"messages": ["Ship the bolt"]}, chat.config, stream_mode="messages")
    assert heard([message for message, _ in streamed]) == {"echo": QUARANTINED, "a": "shipped"}


def test_invalid_arguments_get_langchains_own_words(chat: Chat) -> None:
    chat.tools.append(StructuredTool.from_function(chat.tools[1], handle_validation_error="Name an item."))
    chat.agent([("a", "pay", {"to": "ada", "amount": "lots"}), ("b", "ship", {}), ("c", "nothing", {})])
    results = chat.run()
    assert "amount: Input should be a valid integer" in results["a"]
    assert (results["b"], chat.effects) == ("Name an item.", [])
    assert "ACTION_UNKNOWN" in results["c"]


@both_graphs
def test_an_id_that_the_provider_repeats_is_a_new_call(chat: Chat, build: Any) -> None:
    build(chat, [SMALL], [SMALL], [SMALL, SMALL, ("small", *LARGE[1:])])
    chat.run()
    chat.grant()
    chat.run(None)
    assert chat.effects == [5, 5, 5, 5, 500]


@pytest.mark.parametrize("is_sent", [False, True], ids=["plain", "sent"])
def test_an_id_in_another_list_of_messages_is_another_call(chat: Chat, is_sent: bool) -> None:
    class Logged(AgentState[Any]):
        log: list[Any]

    if is_sent:
        chat.agent([SMALL], [SMALL], state_schema=Logged)
    else:
        chat.plain([SMALL], [SMALL])
    chat.run({"messages": ["Go."], "log": [Scripted.in_order([SMALL]).invoke("Earlier.")]})
    assert chat.effects == [5, 5]


def test_a_turn_that_is_in_two_lists_keeps_its_calls_over_a_pause(chat: Chat) -> None:
    turn = Scripted.in_order([SMALL, LARGE]).invoke("Go.")
    graph = StateGraph(Notebook).add_node("model", lambda state: {"messages": [turn], "log": [turn]})
    graph.add_node(ToolNode(chat.tools, **chat.guard().hooks)).add_edge(START, "model")
    chat.graph = graph.add_edge("model", "tools").compile(checkpointer=chat.saver)
    chat.run()
    chat.grant()
    chat.run(None)
    assert chat.effects == [5, 500]


@pytest.mark.parametrize("is_nested", [False, True], ids=["in one list", "in two sub-agents"])
def test_a_turn_that_a_cache_repeats_makes_new_calls(chat: Chat, is_nested: bool) -> None:
    turn = Scripted.in_order([SMALL]).invoke("Go.")
    node = ToolNode(chat.tools, **chat.guard().hooks)
    chat.graph = StateGraph(dict).add_node(node).add_edge(START, "tools").compile()  # type: ignore[type-var]
    if is_nested:
        chat.graph = StateGraph(Notebook).add_node("inner", chat.graph).add_edge(START, "inner").compile()
    chat.run({"messages": [turn]})
    chat.run({"messages": [turn] if is_nested else [turn, turn]})
    assert chat.effects == [5, 5]


def test_a_nodes_retry_policy_runs_nothing_twice(chat: Chat) -> None:
    flaky(chat, "echo")
    node, policy = ToolNode(chat.tools, **chat.guard().hooks), RetryPolicy(initial_interval=0, jitter=False)
    chat.graph = StateGraph(Notebook).add_node(node, retry_policy=policy).add_edge(START, "tools").compile()
    results = chat.run({"messages": [Scripted.in_order([ECHO]).invoke("Go.")]})
    assert (results, chat.effects) == ({"echo": "echo failed: ConnectionError: busy"}, ["echo"])


def test_a_replay_of_a_checkpoint_runs_nothing_twice(chat: Chat) -> None:
    chat.agent([SMALL])
    chat.run()
    chat.config = next(s.config for s in chat.graph.get_state_history(chat.config) if s.next == ("tools",))
    assert (chat.run(None), chat.effects) == ({"small": "paid 5"}, [5])


def test_without_a_thread_or_a_checkpointer(chat: Chat) -> None:
    chat.config = {}
    chat.agent([SMALL], checkpointer=None, before=[ToolRetryMiddleware(initial_delay=0)])
    with pytest.raises(interlock.ArgumentError, match="pass key="):
        chat.run()
    guard = chat.guard(key=lambda request: request.runtime.context["chat"])
    chat.agent([SMALL, LARGE], checkpointer=None, middleware=[guard])
    assert "it needs approval" in chat.run(context={"chat": chat.key})["large"]
    assert chat.effects == [5]


def test_a_summary_is_not_the_users(chat: Chat) -> None:
    summarize = SummarizationMiddleware(
        FakeListChatModel(responses=["Ship the nut"]), trigger=("messages", 3), keep=("messages", 1)
    )
    model = Scripted.by_ids(lambda made: [] if made else [(i, "ship", {"item": i}) for i in ("nut", "bolt")])
    chat.graph = create_agent(model, chat.tools, middleware=[summarize, chat.guard()])
    last = HumanMessage([{"type": "text", "text": "Ship the bolt"}])
    assert "ORIGIN_NOT_ALLOWED" in chat.run({"messages": [HumanMessage("Hi"), AIMessage("Hi"), last]})["nut"]
    assert chat.effects == ["bolt"]


@pytest.mark.parametrize("is_guarded", [True, False], ids=["guarded parent", "unguarded parent"])
def test_a_sub_agents_prompt_is_not_the_users(chat: Chat, is_guarded: bool) -> None:
    chat.agent([(item, "ship", {"item": item}) for item in ("nut", "bolt")], checkpointer=None)
    helper = chat.graph
    chat.add("echo")(lambda: heard(helper.invoke({"messages": [("user", "Ship the nut")]})["messages"]))
    chat.agent([ECHO], middleware=[chat.guard()] if is_guarded else [])
    assert "ORIGIN_NOT_ALLOWED" in json.loads(chat.run("Ship the bolt")["echo"])["nut"]
    assert chat.effects == (["bolt"] if is_guarded else [])


def test_sub_agents_in_one_node_pause_and_resume_apart(chat: Chat) -> None:
    def delegate(amount: int) -> Any:
        model = Scripted.in_order([SMALL], [("call_0", "pay", {"to": "bob", "amount": amount})])
        helper = create_agent(model, chat.tools[:1], middleware=[chat.guard()])
        return heard(helper.invoke({"messages": [HumanMessage("Pay.")]})["messages"])["call_0"]

    chat.add("echo")(delegate)
    chat.plain([("a", "echo", {"amount": 500}), ("b", "echo", {"amount": 600})])
    results = chat.run()
    for _ in range(2):
        chat.grant()
        results = chat.answer(True)
    assert (results, sorted(chat.effects)) == ({"a": "paid 500", "b": "paid 600"}, [5, 5, 500, 600])


def test_an_async_pause_waits_for_its_siblings(chat: Chat) -> None:
    @chat.add("echo")
    async def _() -> str:
        await asyncio.sleep(0.3)
        return "slow"

    node = ToolNode(chat.tools, **chat.guard().hooks)
    graph = plain_graph(Scripted.in_order([LARGE, ECHO]), node).compile(checkpointer=InMemorySaver())
    assert asyncio.run(graph.ainvoke({"messages": ["Go."]}, chat.config))["__interrupt__"]
    assert chat.outcomes() == ["EXECUTED"]


@pytest.mark.parametrize(
    ("name", "built_in"),
    [
        ("web_search", {"type": "web_search"}),
        ("web_search", {"type": "web_search_20250305", "name": "web_search"}),
        ("google_search", {"google_search": {}}),
    ],
)
def test_a_providers_tool_must_be_named(chat: Chat, name: str, built_in: dict[str, Any]) -> None:
    chat.tools += [built_in, {"type": "function", "function": {"name": "later"}}]
    chat.agent([SMALL])
    with pytest.raises(interlock.ArgumentError, match=re.escape(f"unguarded=['{name}']")):
        chat.run()
    chat.agent([SMALL], middleware=[chat.guard(unguarded=[name])])
    assert chat.run() == {"small": "paid 5"}


def test_naming_one_of_a_providers_tools_does_not_accept_another(chat: Chat) -> None:
    chat.tools.append({"google_search": {}, "code_execution": {}})
    chat.agent([SMALL], middleware=[chat.guard(unguarded=["google_search"])])
    with pytest.raises(interlock.ArgumentError, match="cannot guard code_execution"):
        chat.run()


def test_a_langgraph_that_lacks_a_private_key_is_refused() -> None:
    program = (
        "import langchain.agents, langgraph._internal._constants as keys\n"
        "del keys.CONFIG_KEY_RESUMING\n"
        "import interlock.langchain"
    )
    failed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "cannot import name 'CONFIG_KEY_RESUMING'" in failed.stderr
    assert failed.stderr.endswith("hint: pip install 'interlock-client[langchain]'\n")
