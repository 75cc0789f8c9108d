"""What a graph's messages say about a call: what the user wrote, and which turn made it."""

from __future__ import annotations

import uuid
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_messages
from langgraph.prebuilt.tool_node import ToolCallRequest

SOURCE = "lc_source"
"""LangChain's mark on a message that has the user's role, but that a program wrote."""


def conversations(state: Any) -> dict[str, list[BaseMessage]]:
    """A copy of each list of messages that a state has, by its key."""
    fields = {"messages": state} if isinstance(state, list) else _fields(state)
    return {
        key: messages
        for key, value in fields.items()
        if isinstance(value, list) and (messages := [item for item in value if isinstance(item, BaseMessage)])
    }


def _fields(state: Any) -> dict[str, Any]:
    if isinstance(state, dict):
        return state
    return {name: getattr(state, name) for name in getattr(state, "__dataclass_fields__", ())} or vars(state)


def user_prompts(request: ToolCallRequest) -> list[str]:
    """What the user wrote. The prompt of a sub-agent has the user's role, but is a model's."""
    if "|" in namespace(request):
        return []
    state = request.state
    conversation = state if isinstance(state, list) else _fields(state).get("messages", [])
    return [
        str(message.text)
        for message in convert_to_messages(conversation)
        if isinstance(message, HumanMessage) and SOURCE not in message.additional_kwargs
    ]


def namespace(request: ToolCallRequest) -> str:
    """The path of the graph's task: `node:task_id`, after those of the tasks that it is within."""
    return str(request.runtime.config["configurable"].get("checkpoint_ns", ""))


@dataclass(frozen=True)
class CallIdentity:
    """Which call of its conversation a call is."""

    id: str
    position: int | None
    """Its index among the calls that share its task. None if it has a task to itself."""

    @classmethod
    def of(cls, request: ToolCallRequest, *, was_sent: bool) -> CallIdentity:
        """`was_sent` says that the task comes from a `Send`, as each call of `create_agent` does."""
        call, task = request.tool_call, namespace(request)
        lists = conversations(request.state).values()
        turns = [turn for messages in lists if (turn := _last_turn(messages, call["id"]))]
        if not was_sent:  # a call that was sent is a copy, once it has been in a checkpoint
            turns = [turn for turn in turns if any(other is call for other in turn.tool_calls)] or turns
        turn = turns[0] if turns else None
        calls = turn.tool_calls if turn else []
        same_id = [index for index, other in enumerate(calls) if other["id"] == call["id"]]
        position = None
        if len(calls) > 1 and not was_sent:
            position = next((index for index in same_id if calls[index] is call), same_id[0])

        # A message's id outlasts an edit of the state and a replay, which both make new tasks.
        if turn and turn.id and len(same_id) == 1 and all(other.id == turn.id for other in turns):
            uses = max(sum(message.id == turn.id for message in messages) for messages in lists)
            if uses == 1:
                return cls(f"{task.rpartition('|')[0]}/{turn.id}/{call['id']}", position)
        return cls(f"{task or uuid.uuid4()}/{position or 0}/{call['id']}", position)


def _last_turn(messages: list[BaseMessage], call_id: str | None) -> AIMessage | None:
    turns = (message for message in reversed(messages) if isinstance(message, AIMessage))
    return next((turn for turn in turns if any(call["id"] == call_id for call in turn.tool_calls)), None)
