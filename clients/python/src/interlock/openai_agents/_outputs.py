"""A tool's output as the server is shown it, and the server's view of it in the output's own types."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
from collections.abc import Callable
from typing import Any

from agents import ToolOutputFileContent, ToolOutputImage, ToolOutputText
from pydantic import BaseModel, TypeAdapter

from interlock._values import decode, encode

# The field that holds the bytes of each kind of part. The ledger gets their digest.
_BYTES_IN = {"image": "image_url", "file": "file_data"}
_DIGEST = "data:;sha256,"


class Output:
    """Of a call that ran earlier there is no original, and the view stays plain data."""

    def __init__(self, is_parts: Callable[[object], bool]) -> None:
        # What only looks like an image reaches a model as text, so all of it is screened.
        self._is_parts = is_parts
        self._original: object = None
        self._bytes: dict[str, str] = {}

    def submit(self, original: object) -> object:
        self._original = original
        submit = self._submit_part if self._is_parts(original) else _plain_or_text
        return [submit(part) for part in original] if isinstance(original, list | tuple) else submit(original)

    def restore(self, view: Any) -> Any:
        if self._is_parts(view):
            view = (
                [self._restore_part(p) for p in view] if isinstance(view, list) else self._restore_part(view)
            )
        return _retyped(self._original, view)

    def _submit_part(self, part: object) -> object:
        if isinstance(part, ToolOutputText | ToolOutputImage | ToolOutputFileContent):
            part = part.model_dump()
        if isinstance(part, dict) and (field := _field_of_bytes(part)):
            digest = _DIGEST + hashlib.sha256(part[field].encode(errors="replace")).hexdigest()
            self._bytes[digest] = part[field]
            part = {**part, field: digest}
        return part

    def _restore_part(self, part: Any) -> Any:
        field = _field_of_bytes(part)
        if field is None:
            return part
        if part[field] in self._bytes:
            return {**part, field: self._bytes[part[field]]}
        return {"type": "text", "text": f"[The {part['type']} was not kept.]"}


def _field_of_bytes(part: dict[Any, Any]) -> str | None:
    field = _BYTES_IN.get(str(part.get("type")))
    content = part.get(field)
    is_inline = isinstance(content, str) and (field == "file_data" or content.startswith("data:"))
    return field if is_inline else None


def _plain(value: object) -> Any:
    return decode(encode(value, exact=False))


def _plain_or_text(value: object) -> Any:
    try:
        return _plain(value)
    except Exception:
        return str(value)  # which is what the SDK gives a model


def _retyped(original: object, view: Any) -> Any:
    """Give a view the original's classes and order of keys. No text comes from the original itself."""
    if isinstance(original, dict) and isinstance(view, dict):
        kept = {key: _retyped(item, view[key]) for key, item in original.items() if key in view}
        return kept | {key: item for key, item in view.items() if key not in kept}
    if isinstance(original, list | tuple) and isinstance(view, list) and len(original) == len(view):
        return [_retyped(item, shown) for item, shown in zip(original, view, strict=True)]
    if isinstance(original, int | float) and original == view:
        return original
    if isinstance(original, BaseModel) or dataclasses.is_dataclass(original):
        with contextlib.suppress(Exception):  # a mark may not fit the type of its field
            rebuilt = TypeAdapter(type(original)).validate_python(view)
            if _plain(rebuilt) == view:
                return rebuilt
    return view
