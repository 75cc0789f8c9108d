"""A tool's output in two parts: the contents that a model will read, and the template that they fill."""

from __future__ import annotations

import copy
import dataclasses
import json
import uuid
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypedDict

from langchain_core.messages import BaseMessage, HumanMessage, RemoveMessage, ToolMessage, convert_to_messages
from langgraph.prebuilt.tool_node import msg_content_output
from langgraph.types import Command, Send
from pydantic import BaseModel

from interlock._media import Media
from interlock.langchain._history import SOURCE

Output = ToolMessage | Command[Any] | list[ToolMessage | Command[Any]]

_MEDIA_BLOCKS = ("image", "image_url", "audio", "video", "file", "document")


class Template(TypedDict):
    """What is the host's alone: routing, state, artifacts. It is plain data, for a checkpoint."""

    output: Any
    placeholder: str
    """Stands in `output` for the content of each new message."""
    has_blocks: list[bool]
    """For each of them, whether its content is a list."""
    media: dict[str, str]
    """What `Media` kept."""
    failed: bool


def split(
    output: Output, call_id: str | None, history: dict[str, list[BaseMessage]]
) -> tuple[Template, list[Any]]:
    """Take out the content of each message that the conversation does not have yet."""
    template = Template(output=None, placeholder=uuid.uuid4().hex, has_blocks=[], media={}, failed=False)
    contents: list[Any] = []
    known = [message for messages in history.values() for message in messages]

    def take(message: BaseMessage) -> BaseMessage:
        is_reply = message is output or (isinstance(message, ToolMessage) and not message.id)
        # A hand-off passes the whole conversation on.
        if not is_reply and (isinstance(message, RemoveMessage) or message in known):
            return message
        contents.append(message.content)
        if isinstance(message, ToolMessage) and (message is output or message.tool_call_id == call_id):
            template["failed"] = message.status == "error"
        update: dict[str, Any] = {"content": template["placeholder"]}
        if isinstance(message, HumanMessage):
            update["additional_kwargs"] = {SOURCE: "tool", **message.additional_kwargs}
        return message.model_copy(update=update)

    template["output"] = _map_messages(output, take, {"messages", *history})
    template["has_blocks"] = [isinstance(content, list) for content in contents]
    return template, contents


def for_server(template: Template, contents: list[Any]) -> Any:
    """The result to record: the one message's content, or a list if there are more or none."""
    values = [_as_data(content, Media(template["media"])) for content in contents]
    return values[0] if len(values) == 1 else values


def fill(template: Template, shown: Any, originals: Sequence[Any]) -> Any:
    """Put the server's view of a result in its template. A notice goes in every message."""
    count, media = len(template["has_blocks"]), Media(template["media"])
    is_one_each = count > 1 and isinstance(shown, list) and len(shown) == count
    values = shown if is_one_each else [shown] * count
    contents = [
        _as_blocks(value, media) if has_blocks and isinstance(value, list) else as_content(value, media)
        for value, has_blocks in zip(values, template["has_blocks"], strict=True)
    ]
    for index, original in enumerate(originals):
        if _as_data(original, Media()) == _as_data(contents[index], Media()):
            contents[index] = original  # with its keys in their order

    def put(message: BaseMessage) -> BaseMessage:
        if message.content != template["placeholder"]:
            return message
        return message.model_copy(update={"content": contents.pop(0)})

    return _map_messages(template["output"], put, ())


def as_content(value: Any, media: Media) -> Any:
    if value == []:
        return "[]"
    return msg_content_output(_as_blocks(value, media) if isinstance(value, list) else value)


def _as_blocks(blocks: list[Any], media: Media) -> list[Any]:
    return [media.put_back(block) if _is_media(block) else block for block in blocks]


def _as_data(content: Any, media: Media) -> Any:
    """Undo LangChain's writing of a result as JSON, so that a pack can read its fields."""
    if isinstance(content, list):
        return [media.take_out(block) if _is_media(block) else block for block in content]
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return content
    # Text that spells content blocks must not come back as blocks.
    is_data = isinstance(value, dict | list) and as_content(value, Media()) == content
    return value if is_data else content


def _is_media(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") in _MEDIA_BLOCKS


def _map_messages(
    value: Any, change: Callable[[BaseMessage], BaseMessage], lists: Collection[str], key: object = ""
) -> Any:
    """Change each message within a value. `lists` are the keys of the state that hold messages."""
    if isinstance(value, BaseMessage):
        return change(value)
    if _is_message_like(value, key, lists):
        (message,) = convert_to_messages([value])
        changed = change(message)
        return value if changed is message else changed

    parts = _parts(value, key)
    mapped = {name: _map_messages(part, change, lists, under) for name, (part, under) in parts.items()}
    changes = {name: part for name, part in mapped.items() if part is not parts[name][0]}
    if not changes:
        return value
    if isinstance(value, dict):
        return value | changes
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(mapped.values())
    rebuilt = copy.copy(value)
    for name, part in changes.items():
        object.__setattr__(rebuilt, name, part)  # a Command is frozen
    return rebuilt


def _parts(value: Any, key: object) -> dict[Any, tuple[Any, object]]:
    """What a value holds, each with the key of the state that it is written to."""
    match value:
        case dict():
            return {name: (item, name) for name, item in value.items()}
        case tuple([str(name), item]):
            return {0: (name, ""), 1: (item, name)}
        case list() | tuple():
            return {index: (item, key) for index, item in enumerate(value)}
        case Send():
            return {"arg": (value.arg, "")}
        case BaseModel():
            return {name: (item, name) for name, item in value}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value)]
        # An Overwrite has its key's messages as its value.
        return {name: (getattr(value, name), key if name == "value" else name) for name in names}
    return {}


def _is_message_like(value: Any, key: object, lists: Collection[str]) -> bool:
    """Whether `add_messages` would make a message of it: text, a role and text, or a dict."""
    if key in lists and isinstance(value, str):
        return True
    if isinstance(value, dict):
        role = value.get("role", value.get("type")) if "content" in value else None
    else:
        role = value[0] if isinstance(value, tuple) and len(value) == 2 else None
    is_conversation = key in lists or key == "update" or str(key).endswith("messages")
    return is_conversation and role in ("user", "human", "assistant", "ai", "system", "developer", "tool")
