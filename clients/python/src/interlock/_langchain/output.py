"""A tool's output in two parts: the contents that a model will read, and the shell around them."""

from __future__ import annotations

import copy
import dataclasses
import hashlib
import json
import re
import uuid
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from langchain_core.messages import BaseMessage, HumanMessage, RemoveMessage, ToolMessage, convert_to_messages
from langgraph.prebuilt.tool_node import msg_content_output
from langgraph.types import Command, Send
from pydantic import BaseModel

from interlock._langchain.history import SOURCE

Output = ToolMessage | Command[Any] | list[ToolMessage | Command[Any]]

_ENCODED = re.compile(r"(data:[\w/.+-]+;base64,)?[A-Za-z0-9+/]{256,}=*")


class Shell(TypedDict):
    """What is the host's alone: routing, state, artifacts. It is plain data, for a checkpoint."""

    output: Any
    blank: str
    """Stands in `output` for the content of each new message."""
    count: int
    media: dict[str, str]
    """Encoded pictures and sound, by the digest that the server is given for each."""
    failed: bool


def split(output: Output, history: Sequence[BaseMessage]) -> tuple[Shell, list[Any]]:
    """Take out the content of each message that the conversation does not have yet."""
    shell = Shell(output=None, blank=uuid.uuid4().hex, count=0, media={}, failed=False)
    contents: list[Any] = []

    def take(message: BaseMessage) -> BaseMessage:
        is_reply = message is output or (isinstance(message, ToolMessage) and not message.id)
        # A hand-off passes the whole conversation on.
        if not is_reply and (isinstance(message, RemoveMessage) or message in history):
            return message
        contents.append(message.content)
        shell["failed"] |= isinstance(message, ToolMessage) and message.status == "error"
        update: dict[str, Any] = {"content": shell["blank"]}
        if isinstance(message, HumanMessage):
            update["additional_kwargs"] = {SOURCE: "tool", **message.additional_kwargs}
        return message.model_copy(update=update)

    shell["output"] = _map_messages(output, take)
    shell["count"] = len(contents)
    return shell, contents


def for_server(shell: Shell, contents: list[Any]) -> Any:
    """The result to record: the one message's content, or a list if there are more or none."""
    values = [_as_data(content, shell["media"]) for content in contents]
    return values[0] if len(values) == 1 else values


def fill(shell: Shell, shown: Any, originals: Sequence[Any]) -> Any:
    """Put the server's view of a result in its shell. A notice goes in every message."""
    count = shell["count"]
    is_one_each = count > 1 and isinstance(shown, list) and len(shown) == count
    contents = [as_content(value, shell["media"]) for value in (shown if is_one_each else [shown] * count)]
    for index, original in enumerate(originals):
        if _as_data(original, {}) == _as_data(contents[index], {}):
            contents[index] = original  # with its keys in their order

    def put(message: BaseMessage) -> BaseMessage:
        if message.content != shell["blank"]:
            return message
        return message.model_copy(update={"content": contents.pop(0)})

    return _map_messages(shell["output"], put)


def as_content(value: Any, media: dict[str, str]) -> Any:
    if value == []:
        return "[]"
    return msg_content_output(_map_text(value, lambda text: media.get(text, text)))


def _as_data(content: Any, media: dict[str, str]) -> Any:
    """Undo LangChain's writing of a result as JSON, so that a pack can read its fields."""
    if isinstance(content, list):
        return [_without_media(block, media) for block in content]
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return content
    is_data = isinstance(value, dict | list) and json.dumps(value, ensure_ascii=False) == content
    return value if is_data else content


def _without_media(block: Any, media: dict[str, str]) -> Any:
    def digest(text: str) -> str:
        if not _ENCODED.fullmatch(text):
            return text
        name = "sha256:" + hashlib.sha256(text.encode()).hexdigest()
        media[name] = text
        return name

    is_media = isinstance(block, dict) and block.get("type") in ("image", "image_url", "audio", "video")
    return _map_text(block, digest) if is_media else block


def _map_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _map_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_map_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _map_messages(value: Any, change: Callable[[BaseMessage], BaseMessage], key: object = "") -> Any:
    """Change each message within a value. What holds none that changes is kept as it is."""
    if isinstance(value, BaseMessage):
        return change(value)
    if _is_message_like(value, key):
        (message,) = convert_to_messages([value])
        changed = change(message)
        return value if changed is message else changed

    parts = _parts(value, key)
    mapped = {name: _map_messages(part, change, under) for name, (part, under) in parts.items()}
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


def _is_message_like(value: Any, key: object) -> bool:
    """Whether `add_messages` would make a message of it: text, a role and text, or a dict."""
    if key == "messages" and isinstance(value, str):
        return True
    if isinstance(value, dict):
        role = value.get("role", value.get("type")) if "content" in value else None
    else:
        role = value[0] if isinstance(value, tuple) and len(value) == 2 else None
    is_conversation = key == "update" or str(key).endswith("messages")
    return is_conversation and role in ("user", "human", "assistant", "ai", "system", "developer", "tool")
