"""What the message history of a Pydantic AI run says: which call this is, and what the user wrote."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextContent,
    ToolReturnPart,
    UserContent,
    UserPromptPart,
)

from interlock._conversation import is_inside_tool

Context = RunContext[Any]


def call_id(ctx: Context) -> str:
    """Qualify the model's id with the time of its response.

    A position would move when the history is trimmed, and a UI's copy of it has no run ids.
    """
    responses = _responses(ctx)
    if not responses:
        return f"{ctx.run_id}/{ctx.tool_call_id}"
    # A coarse clock can give one time to several responses, and to those of agents that share a key.
    times = [response.timestamp for response in responses]
    turn = f"{times[-1].timestamp():.6f}.{times.count(times[-1])}"
    agent = f"{responses[-1].run_id}/" if is_inside_tool() else ""
    return f"{agent}{turn}/{ctx.tool_call_id}"


def is_rebuilt(ctx: Context) -> bool:
    """Whether the call's response is a UI's copy, which may have lost its time."""
    responses = _responses(ctx)
    return bool(responses) and responses[-1].run_id is None


def _responses(ctx: Context) -> list[ModelResponse]:
    return [message for message in ctx.messages if isinstance(message, ModelResponse)]


def user_prompts(ctx: Context, history: Sequence[ModelMessage]) -> Iterator[str]:
    """Yield the prompts that began each run, and one at the end that is to begin the next.

    A `ToolReturn`'s content and what a tool enqueues are user prompt parts too. They come within
    a run, or beside a tool's result. A summary that a history processor made has no run id.
    """
    # The last requests belong to a run that was cut short, or else to this one if it has no prompt.
    last_run = history[-1].run_id if history else None
    end = ModelResponse([], run_id=last_run or (ctx.run_id if ctx.prompt else None))
    before: ModelResponse | None = None
    requests: list[ModelRequest] = []
    for message in [*history, end]:
        if isinstance(message, ModelRequest):
            requests.append(message)
            continue
        begins_run = before is None or before.run_id is None or before.run_id != message.run_id
        answered = {p.tool_name for r in requests for p in r.parts if isinstance(p, ToolReturnPart)}
        if begins_run and answered <= ctx.output_tools.keys():
            # A prompt loses its run id when it is merged with the answer to an output tool.
            parts = (p for r in requests if r.run_id or answered or not message.run_id for p in r.parts)
            yield from (text for p in parts if isinstance(p, UserPromptPart) for text in texts(p.content))
        before, requests = message, []


def texts(prompt: str | Sequence[UserContent] | None) -> list[str]:
    """The text of a prompt, without its files."""
    items = [prompt] if isinstance(prompt, str) else prompt or []
    plain = (item.content if isinstance(item, TextContent) else item for item in items)
    return [item for item in plain if isinstance(item, str)]
