"""What a run of the SDK says about a call: which call it is, and what the user wrote."""

from __future__ import annotations

from typing import Any, NamedTuple

from agents import RunContextWrapper

from interlock.openai_agents import _private

Context = RunContextWrapper[Any]


class RunStart(NamedTuple):
    """How a run began. A handoff may rewrite its input later."""

    id: str
    """The SDK keeps the model's ids apart only within a run, however often that resumes."""
    prompts: list[str]


def run_start(context: Context, *, trusts_history: bool) -> RunStart:
    def prompts() -> list[str]:
        written = _user_prompts(context)
        return [text for text in (written if trusts_history else written[-1:]) if text]

    return RunStart(*_private.run_notes(context, prompts))


def _user_prompts(context: Context) -> list[str]:
    """The input of an agent that is used as a tool has the user's role, but is a model's."""
    items: list[Any] = [] if _private.is_delegated() else context.turn_input
    return [_text(item["content"]) for item in items if item.get("role") == "user"]


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part.get("type") == "input_text")
