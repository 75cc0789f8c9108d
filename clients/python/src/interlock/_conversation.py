"""The conversation of a guarded call, which an agent that runs inside its tool inherits.

That agent's own prompt is a model's text, and its own id would give it fresh limits and no labels.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass

from interlock._errors import ArgumentError


@dataclass(frozen=True)
class Conversation:
    key: str
    task: Sequence[str]


@dataclass
class _Scope:
    """One execution of a tool. Each task that it starts has this same object, for all its life."""

    conversation: Conversation
    has_ended: bool = False


_scope: ContextVar[_Scope | None] = ContextVar("interlock_conversation", default=None)


def is_inside_tool() -> bool:
    scope = _scope.get()
    return scope is not None and not scope.has_ended


def inherited() -> Conversation | None:
    """That of the guarded tool within which this code runs, in whichever framework."""
    scope = _scope.get()
    if scope and scope.has_ended:  # it may be finishing that tool's work, or serving other users by now
        raise ArgumentError(
            "this agent was started within a guarded tool that has ended, so its conversation is not known\n"
            "hint: pass key= and task= to its Interlock, or start a shared worker outside any tool"
        )
    return scope.conversation if scope else None


@contextlib.contextmanager
def inside(conversation: Conversation) -> Iterator[None]:
    scope = _Scope(conversation)
    token = _scope.set(scope)
    try:
        yield
    finally:
        scope.has_ended = True
        _scope.reset(token)
