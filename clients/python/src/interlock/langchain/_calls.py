"""One attempt at a tool call: what LangChain does with it in the core's terms, and back."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from langchain_core.messages import ToolMessage
from langgraph.errors import GraphBubbleUp, ParentCommand, is_invalid_resume
from langgraph.prebuilt.tool_node import ToolCallRequest

from interlock._adapter import Reply, ToolCall, pending_approval
from interlock._errors import ArgumentError, Paused, ServerError, Unrecorded, log
from interlock._media import Media
from interlock._outcomes import Failure, Noted
from interlock.langchain._arguments import CallChanged, JudgedCall, declared_defaults, made_defaults
from interlock.langchain._history import conversations
from interlock.langchain._private import CallCheckpoint
from interlock.langchain._results import Output, as_content, fill, for_server, split

_COMMAND = "The tool returned a Command."


class Attempt:
    """Middleware that retries a failed call makes a new attempt, which is judged as a new call."""

    def __init__(self, request: ToolCallRequest, checkpoint: CallCheckpoint) -> None:
        name = request.tool.name if request.tool else request.tool_call["name"]
        if request.tool_call["id"] is None:
            raise ArgumentError(f"{name} did not run: the model gave its call no id, which LangGraph needs")
        self._request, self._checkpoint, self._name = request, checkpoint, name
        self._number = max(checkpoint.memory.get("attempt", 0), *checkpoint.notes("attempt"), 0)
        if self._number:
            checkpoint.note("attempt", self._number)
        made_earlier = checkpoint.notes("defaults")
        made = made_earlier[0] if made_earlier else made_defaults(request.tool, request.tool_call["args"])
        if made and not made_earlier:
            checkpoint.note("defaults", made)  # an approval is for exact arguments
        judged = JudgedCall(request, declared_defaults(request.tool) | made)
        self.request = judged.request
        self.call = None
        """None if the tool's schema refuses the arguments. LangChain says that in its own way."""
        if judged.arguments is not None:
            call_id = f"{self._number}/{checkpoint.identity.id}"
            self.call = ToolCall(call_id, name, judged.arguments)
        self.output: Output = []
        self._history = conversations(request.state)  # before the tool can append to it
        self._changed: CallChanged | None = None
        self._error_with_longer_repr: Exception | None = None
        self._is_for_parent = False
        self._kept: dict[str, Any] | None = None
        self._contents: list[Any] = []

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Surround the tool. The core takes any `GraphBubbleUp` that leaves this for a pause."""
        self._checkpoint.erase_spent_resume()
        try:
            with self._checkpoint.own_interrupts():
                yield
        except ParentCommand as handoff:
            self.output, self._is_for_parent = handoff.args[0], True
        except CallChanged as changed:
            self._changed = changed
        except GraphBubbleUp:
            raise
        except Exception as error:
            if is_invalid_resume(error):
                raise _InvalidResume(error) from None
            self._checkpoint.memory["attempt"] = self._number + 1
            has_plain_repr = type(error).__repr__ is Exception.__repr__
            if has_plain_repr and all(str(argument) in str(error) for argument in error.args):
                raise
            self._error_with_longer_repr = error

    def result(self) -> object:
        """What the server is told. What it is not told is noted, in case the task is run again."""
        if self._changed:
            return Failure(str(self._changed))
        if self._error_with_longer_repr:
            raise ErrorInFull(self._error_with_longer_repr)
        template, self._contents = split(self.output, self._request.tool_call["id"], self._history)
        value = for_server(template, self._contents)
        self._kept = {"attempt": self._number, "template": template, "is_for_parent": self._is_for_parent}
        is_message = isinstance(self.output, ToolMessage)
        if not is_message or getattr(self.output, "artifact", None) is not None or template["media"]:
            self._checkpoint.note("output", self._kept)
        if template["failed"]:
            self._checkpoint.memory["attempt"] = self._number + 1
            return Failure(value)
        return value if is_message else Noted(value, _COMMAND)

    def answer(self, reply: Reply) -> Any:
        if self._changed:
            raise ArgumentError(str(self._changed))
        kept = self._kept or self._kept_earlier(reply)
        if kept:
            output = fill(kept["template"], reply.value, self._contents)
            if kept["is_for_parent"]:
                raise ParentCommand(output)
            return output
        content = as_content(reply.value, Media())
        if reply.note:
            lost = f"{self._name} ran earlier, but this checkpoint lacks its state update and its routing."
            log.warning("%s", lost)
            return self._message(f"{lost} It said: {content}", failed=True)
        return self._message(content, failed=reply.failed)

    def _kept_earlier(self, reply: Reply) -> dict[str, Any] | None:
        for kept in self._checkpoint.notes("output"):
            if kept["attempt"] == self._number and kept["template"]["failed"] == reply.failed:
                return dict(kept)
        return None

    def pause(self, paused: Paused) -> ToolMessage:
        """Pause the graph. One with no checkpointer could not go on, so its model is told instead."""
        assert self.call
        if self._checkpoint.can_pause:
            raise self._checkpoint.pause(paused.approval_id, pending_approval(self.call, paused)) from None
        return self._message(Reply.cannot_pause(self.call, paused).value, failed=True)

    def _message(self, content: Any, *, failed: bool) -> ToolMessage:
        call_id, status = self._request.tool_call["id"], "error" if failed else "success"
        return ToolMessage(content, name=self._name, tool_call_id=call_id, status=status)


class _InvalidResume(GraphBubbleUp):
    """Carries the error for an answer that does not fit its `interrupt()`. The tool still waits."""


class ErrorInFull(Exception):
    """Has an error screened whose `repr` says more than its text, since `ToolNode` may show that."""

    def __init__(self, error: Exception) -> None:
        super().__init__(error)
        self.__cause__, self.__context__ = error.__cause__, error.__context__
        self.__suppress_context__ = error.__suppress_context__

    def __str__(self) -> str:
        return f"{self.args[0]} ({self.args[0]!r})"


# `ToolNode` and the middleware for retries and errors turn any other exception into text.
class FatalServerError(ServerError, GraphBubbleUp):
    pass


class FatalUnrecorded(Unrecorded, GraphBubbleUp):
    pass


class FatalArgumentError(ArgumentError, GraphBubbleUp):
    pass


@contextlib.contextmanager
def ending_the_run() -> Iterator[None]:
    """Make Interlock's own errors reach the program that invoked the graph, and never a model."""
    try:
        yield
    except (_InvalidResume, ErrorInFull) as carrier:
        raise carrier.args[0] from carrier.args[0].__cause__
    except (FatalServerError, FatalUnrecorded, FatalArgumentError):
        raise
    except ServerError as error:
        raise FatalServerError(str(error), error.status, error.code) from error
    except Unrecorded as error:
        raise FatalUnrecorded(str(error)) from error
    except (ArgumentError, CallChanged) as error:
        raise FatalArgumentError(str(error)) from error
