"""What a run of the SDK says about a call: which call it is, and what the user wrote."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from agents import RunContextWrapper

from interlock._adapter import ToolCall
from interlock.openai_agents import _private

Context = RunContextWrapper[Any]


def qualified(context: Context, call: ToolCall) -> ToolCall:
    """The SDK keeps the model's ids apart only within a run, however often that resumes."""
    return replace(call, id=f"{_private.run_id(context)}/{call.id}")


def user_prompts(context: Context) -> list[str]:
    """The input of an agent that is used as a tool has the user's role, but is a model's."""
    items: list[Any] = [] if _private.is_delegated() else context.turn_input
    return [text for item in items if item.get("role") == "user" and (text := _text(item["content"]))]


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part.get("type") == "input_text")
