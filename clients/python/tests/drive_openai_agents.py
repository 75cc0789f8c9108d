"""The OpenAI Agents SDK, with a session for the conversation and a saved state for a pause. See stage.py."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from agents import Agent, Runner, RunState, SQLiteSession, function_tool, set_tracing_disabled
from agents.testing import ModelCall, ModelStep, ScriptedModel, assistant_message, function_call
from stage import Report, Stage

from interlock.openai_agents import Interlock, pending_approval

set_tracing_disabled(True)


def model_of(respond: Callable[[list[Any]], Sequence[Any]]) -> ScriptedModel:
    """A model whose output is a function of its input. With no output it is done."""

    def step(call: ModelCall) -> ModelStep:
        return ModelStep(output=respond(call.input) or [assistant_message("Done.")])

    return ScriptedModel([ModelStep.respond(step)] * 20)


def heard(items: Sequence[Any]) -> dict[str, Any]:
    return {item["call_id"]: item.get("output") for item in items if item.get("type", "").endswith("_output")}


def say(stage: Stage, prompt: str) -> Report:
    return asyncio.run(_step(stage, prompt))


def resume(stage: Stage) -> Report:
    return asyncio.run(_step(stage, None))


async def _step(stage: Stage, prompt: str | None) -> Report:
    def respond(items: list[Any]) -> list[Any]:
        calls = stage.next_calls(heard(items))
        return [function_call(name, arguments, call_id=call_id) for call_id, name, arguments in calls]

    session = SQLiteSession(stage.key, stage.state / "session.db")
    agent = Agent(name="Clerk", model=model_of(respond), tools=[function_tool(t) for t in stage.tools()])
    Interlock("conformance", **{"key": session.session_id, **stage.options()}).guard(agent)
    saved = stage.state / "run.json"
    try:
        if prompt is None:
            state = await RunState.from_string(agent, saved.read_text())
            for interruption in state.get_interruptions():
                state.approve(interruption)
        result = await Runner.run(agent, state if prompt is None else prompt, session=session)
        history = await session.get_items()
    finally:
        session.close()
    state = result.to_state()
    saved.write_text(state.to_string())
    pending = [await pending_approval(state, interruption) for interruption in result.interruptions]
    return Report([approval["approval_id"] for approval in pending if approval], heard(history))
