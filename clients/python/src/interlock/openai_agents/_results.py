"""A tool's output as the server is shown it, and the server's view of it in the output's own types."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable
from typing import Any

from agents import ToolOutputFileContent, ToolOutputImage, ToolOutputText
from pydantic import BaseModel, TypeAdapter

from interlock._media import Media
from interlock._values import decode, encode


class Output:
    """Of a call that ran earlier there is no original, and the view stays plain data."""

    def __init__(self, is_parts: Callable[[object], bool]) -> None:
        # What only looks like an image reaches a model as text, so all of it is screened.
        self._is_parts = is_parts
        self._original: object = None
        self._media = Media()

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

    def _submit_part(self, part: Any) -> object:
        if isinstance(part, ToolOutputText | ToolOutputImage | ToolOutputFileContent):
            part = part.model_dump()
        return part if part["type"] == "text" else self._media.take_out(part)

    def _restore_part(self, part: Any) -> object:
        return part if part["type"] == "text" else self._media.put_back(part)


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
