"""A scripted model for LangChain, and the plain graph that users build around a ToolNode."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command
from stage import Call, Report, Stage

os.environ["LANGSMITH_TRACING_V2"] = "false"  # it is read before the other names of this switch


class Scripted(BaseChatModel):
    script: Callable[[list[BaseMessage]], list[Call]]

    @classmethod
    def by_ids(cls, next_calls: Callable[[Collection[str]], list[Call]]) -> Scripted:
        return cls(script=lambda messages: next_calls(heard(messages)))

    @classmethod
    def in_order(cls, *turns: list[Call]) -> Scripted:
        def script(messages: list[BaseMessage]) -> list[Call]:
            taken = sum(isinstance(m, AIMessage) and bool(m.tool_calls) for m in messages)
            return turns[taken] if taken < len(turns) else []

        return cls(script=script)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **options: Any) -> Scripted:
        return self

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **options: Any
    ) -> ChatResult:
        calls = [{"id": id, "name": name, "args": args} for id, name, args in self.script(messages)]
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage("" if calls else "Done.", tool_calls=calls))]
        )


def plain_graph(model: Scripted, tools: ToolNode, state: Any = MessagesState) -> Any:
    graph = StateGraph(state)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", tools)
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", tools_condition)
    graph.add_edge("tools", "model")
    return graph


def thread(stage: Stage) -> RunnableConfig:
    return {"configurable": {"thread_id": stage.key}}


def heard(messages: list[BaseMessage]) -> dict[str, Any]:
    return {m.tool_call_id: m.content for m in messages if isinstance(m, ToolMessage)}


def approve_all(snapshot: Any) -> Command[Any]:
    return Command(resume={interrupt.id: True for interrupt in snapshot.interrupts})


def report(result: dict[str, Any]) -> Report:
    waiting = [interrupt.value["approval_id"] for interrupt in result.get("__interrupt__", ())]
    return Report(waiting, heard(result["messages"]))
