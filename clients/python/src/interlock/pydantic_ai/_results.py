"""The ways in which a Pydantic AI tool can end, as data for the server and back again."""

from __future__ import annotations

import copy
import re
from collections.abc import Awaitable, Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_ai import BinaryContent, CallDeferred, ModelRetry, ToolDenied, ToolFailed, ToolReturn
from pydantic_ai.exceptions import SkipToolExecution
from pydantic_ai.messages import CachePoint, FileUrl, TextContent, is_multi_modal_content

from interlock._adapter import Reply
from interlock._media import NOT_KEPT, Media, is_digest
from interlock._outcomes import Failure

# An object with this key stands for one of the framework's own, so that the ledger can give it back.
_TAG = "pydantic_ai"
_TEXT_TYPES = re.compile(r"text/|application/([^;]*[+-])?(json|xml|yaml|toml)\b")


class Output:
    """How one call ended. It keeps what the server is not sent: files, metadata and exceptions."""

    def __init__(self) -> None:
        self._original: object = None
        self._media = Media()

    async def submit(self, running: Awaitable[object]) -> object:
        """Run the tool, and return what the server is to screen."""
        try:
            self._original = await running
        except (ModelRetry, ToolFailed, ValidationError, CallDeferred, SkipToolExecution) as signal:
            self._original = signal
        match self._original:
            case ModelRetry(message=message) | ToolFailed(message=message) | ToolDenied(message=message):
                return Failure(message)
            case ValidationError() as invalid:  # the framework would retry, and quote each input whole
                return Failure(_details(invalid))
            case CallDeferred(kind=kind):  # the tool has handed its work over, and is not entered again
                return {_TAG: "deferred", "kind": kind}
            case SkipToolExecution(result=result):
                return self._to_data(result)
        return self._to_data(self._original)

    def restore(self, reply: Reply) -> Any:
        """Return or raise as the tool did, with only what the server let through."""
        if reply.failed:
            raise ToolFailed(reply.value)
        match self._original:
            case ModelRetry() | ToolFailed() as signal:
                if reply.value != signal.message:
                    signal.message, signal.args = str(reply.value), (str(reply.value),)
                    signal.__cause__, signal.__suppress_context__ = None, True
                raise signal
            case ToolDenied():
                return ToolDenied(str(reply.value))
            case ValidationError() as invalid:
                raise invalid if reply.value == _details(invalid) else ModelRetry(str(reply.value))
            case CallDeferred() as deferral:
                raise deferral
            case SkipToolExecution(result=result):
                raise SkipToolExecution(self._from_data(reply.value, result))
        return self._from_data(reply.value, self._original)

    def _to_data(self, result: object) -> object:
        """A result goes bare if it can, since the pack's rules and sources read its fields."""
        whole = result if isinstance(result, ToolReturn) else ToolReturn[Any](result)
        value = self._without_files(whole.return_value)
        if not (whole.content or whole.tools or _tag_of(value)):
            return value
        content = self._without_files(whole.content)
        return {_TAG: "return", "return_value": value, "content": content, "tools": whole.tools}

    def _from_data(self, shown: Any, original: object) -> object:
        metadata = original.metadata if isinstance(original, ToolReturn) else None
        if _tag_of(shown) == "deferred":
            raise CallDeferred(kind=shown["kind"])
        if _tag_of(shown) != "return":
            value = self._with_files(shown)
            return ToolReturn(value, metadata=metadata) if isinstance(original, ToolReturn) else value
        content = self._with_files(shown.get("content"))
        if isinstance(content, list):  # a file that cannot be given back is described
            content = [str(item) if isinstance(item, dict) else item for item in content]
        value = self._with_files(shown.get("return_value"))
        return ToolReturn(value, content=content, metadata=metadata, tools=shown.get("tools"))

    def _without_files(self, value: object) -> object:
        if isinstance(value, Mapping):
            return {key: self._without_files(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._without_files(item) for item in value]
        if isinstance(value, TextContent):
            return value.content
        if not (is_multi_modal_content(value) or isinstance(value, CachePoint)):
            return value
        label = _describe(value)
        label["digest"] = self._media.keep(value, repr(label).encode() + getattr(value, "data", b""))
        if isinstance(value, BinaryContent) and _TEXT_TYPES.match(value.media_type):
            return {**label, "text": value.data}
        return label

    def _with_files(self, shown: Any) -> Any:
        """Put back each file whose description the server left as it was."""
        if isinstance(shown, list):
            return [self._with_files(item) for item in shown]
        if not isinstance(shown, dict):
            return shown
        if not is_digest(shown.get("digest")):
            return {key: self._with_files(item) for key, item in shown.items()}
        file = self._media.kept.get(shown["digest"])
        if file is None:
            return shown.get("text", NOT_KEPT)
        if any(shown.get(key) != item for key, item in _describe(file).items()):
            return shown
        if isinstance(file, BinaryContent) and _TEXT_TYPES.match(file.media_type):
            file = copy.copy(file)
            file.data = str(shown.get("text", "")).encode()
        return file


def _describe(file: Any) -> dict[str, str]:
    if isinstance(file, CachePoint):
        return {"kind": file.kind}
    source = {"url": file.url} if isinstance(file, FileUrl) else {"media_type": file.media_type}
    return {"kind": file.kind, "identifier": file.identifier, **source}


def _details(invalid: ValidationError) -> str:
    return invalid.json(include_url=False, include_context=False)


def _tag_of(value: object) -> object:
    return value.get(_TAG) if isinstance(value, dict) else None
