"""A plain LangGraph graph with a ToolNode, in asyncio. See stage.py."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

from langchain_stage import Scripted, approve_all, plain_graph, report, thread
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.prebuilt import ToolNode
from stage import Report, Stage

from interlock.langchain import Interlock


def say(stage: Stage, prompt: str) -> Report:
    return asyncio.run(_run(stage, lambda _: {"messages": [("user", prompt)]}))


def resume(stage: Stage) -> Report:
    return asyncio.run(_run(stage, approve_all))


async def _run(stage: Stage, input_for: Callable[[Any], Any]) -> Report:
    async with AsyncSqliteSaver.from_conn_string(str(stage.state / "checkpoints.db")) as saver:
        guard = Interlock("conformance", **stage.options())
        tools = ToolNode(stage.tools(), handle_tool_errors=True, **guard.hooks)
        graph = plain_graph(Scripted.by_ids(stage.next_calls), tools).compile(checkpointer=saver)
        given = input_for(await graph.aget_state(thread(stage)))
        return report(await graph.ainvoke(given, thread(stage), durability="sync"))
