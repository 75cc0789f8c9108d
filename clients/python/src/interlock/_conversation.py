"""The conversation of a guarded call, which an agent that runs inside its tool inherits.

That agent's own prompt is a model's text, and its own id would give it fresh limits and no labels.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Conversation:
    key: str
    task: Sequence[str]


_inherited: ContextVar[Conversation | None] = ContextVar("interlock_conversation", default=None)


def inherited() -> Conversation | None:
    """That of the guarded tool within which this code runs, in whichever framework."""
    return _inherited.get()


@contextlib.contextmanager
def inside(conversation: Conversation) -> Iterator[None]:
    token = _inherited.set(conversation)
    try:
        yield
    finally:
        _inherited.reset(token)
