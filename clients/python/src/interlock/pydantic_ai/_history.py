"""What the message history of a Pydantic AI run says: which call this is, and what the user wrote."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.messages import (
    ModelRequest,
    ModelResponse,
    TextContent,
    ToolReturnPart,
    UserContent,
    UserPromptPart,
)

Context = RunContext[Any]


def call_id(ctx: Context) -> str:
    """Qualify the model's id with the time of its response.

    A position would move when the history is trimmed, and a UI's copy of it has no run ids.
    """
    times = [message.timestamp for message in ctx.messages if isinstance(message, ModelResponse)]
    # A coarse clock can give several responses one time.
    turn = f"{times[-1].timestamp():.6f}.{times.count(times[-1])}" if times else ctx.run_id
    return f"{turn}/{ctx.tool_call_id}"


def user_prompts(ctx: Context) -> Iterator[str]:
    """Yield the prompts that began each run.

    A `ToolReturn`'s content and what a tool enqueues are user prompt parts too. They come within
    a run, or beside a tool's result. A summary that a history processor made has no run id.
    """
    before: ModelResponse | None = None
    requests: list[ModelRequest] = []
    for message in ctx.messages:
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
