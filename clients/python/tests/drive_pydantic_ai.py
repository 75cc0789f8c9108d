"""Pydantic AI on the stage. Its state is the message history and the deferred requests, as JSON."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter
from pydantic_ai import Agent, DeferredToolRequests
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import AgentInfo, FunctionModel
from stage import Report, Stage

from interlock.pydantic_ai import Interlock

SAVED = TypeAdapter(tuple[list[ModelMessage], DeferredToolRequests])


def say(stage: Stage, prompt: str) -> Report:
    history, _ = load(stage)
    return run(stage, user_prompt=prompt, message_history=history, conversation_id=stage.key)


def resume(stage: Stage) -> Report:
    history, requests = load(stage)
    results = requests.build_results(approve_all=True)
    return run(stage, message_history=history, deferred_tool_results=results)


def load(stage: Stage) -> tuple[list[ModelMessage], DeferredToolRequests]:
    file = stage.state / "conversation.json"
    return SAVED.validate_json(file.read_bytes()) if file.exists() else ([], DeferredToolRequests())


def heard(messages: Iterable[ModelMessage]) -> dict[str, Any]:
    parts = (part for message in messages for part in message.parts)
    return {part.tool_call_id: part.content for part in parts if isinstance(part, ToolReturnPart)}


def run(stage: Stage, **arguments: Any) -> Report:
    def model(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
        calls = [ToolCallPart(name, args, id) for id, name, args in stage.next_calls(heard(messages))]
        return ModelResponse(calls) if calls else ModelResponse([TextPart("done")])

    agent = Agent(
        FunctionModel(model),
        tools=stage.tools(),
        output_type=[str, DeferredToolRequests],
        capabilities=[Interlock("conformance", **stage.options())],
    )
    result = agent.run_sync(**arguments)
    requests = result.output if isinstance(result.output, DeferredToolRequests) else DeferredToolRequests()
    (stage.state / "conversation.json").write_bytes(SAVED.dump_json((result.all_messages(), requests)))
    waiting = [metadata["interlock"]["approval_id"] for metadata in requests.metadata.values()]
    return Report(waiting, heard(result.all_messages()))
