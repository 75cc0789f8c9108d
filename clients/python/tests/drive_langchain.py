"""LangChain's create_agent, in sync code. See stage.py."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from langchain.agents import create_agent
from langchain_stage import Scripted, approve_all, report, thread
from langgraph.checkpoint.sqlite import SqliteSaver
from stage import Report, Stage

from interlock.langchain import Interlock


def say(stage: Stage, prompt: str) -> Report:
    return _run(stage, lambda _: {"messages": [("user", prompt)]})


def resume(stage: Stage) -> Report:
    return _run(stage, approve_all)


def _run(stage: Stage, input_for: Callable[[Any], Any]) -> Report:
    with SqliteSaver.from_conn_string(str(stage.state / "checkpoints.db")) as saver:
        model, guard = Scripted.by_ids(stage.next_calls), Interlock("conformance", **stage.options())
        agent = create_agent(model, stage.tools(), middleware=[guard], checkpointer=saver)
        given = input_for(agent.get_state(thread(stage)))
        return report(agent.invoke(given, thread(stage), durability="sync"))
