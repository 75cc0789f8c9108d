"""What one call needs of its checkpoint, when LangGraph runs its task again.

LangGraph gives resume values to a task's `interrupt()` calls by their order. That order changes
when a call stops asking for approval, or is answered from the ledger. So a pause takes no place
in it, and each call that shares a task has an order of its own.

A call's notes are pending writes of the checkpoint, under ids that belong to no task.
"""

from __future__ import annotations

import dataclasses
import hashlib
import itertools
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig

# LangGraph has no public way to these. With a release that lacks one, the adapter cannot be imported.
from langgraph._internal._constants import (
    CONFIG_KEY_CHECKPOINT_MAP,
    CONFIG_KEY_CHECKPOINTER,
    CONFIG_KEY_RESUME_MAP,
    CONFIG_KEY_RESUMING,
    CONFIG_KEY_SCRATCHPAD,
    CONFIG_KEY_SEND,
    INTERRUPT,
    NULL_TASK_ID,
    PUSH,
    RESUME,
)
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.errors import GraphInterrupt
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Interrupt

from interlock._errors import log
from interlock.langchain._history import CallIdentity, namespace

_NOTE = "__interlock__"
# The sub-agents of calls that share a task are numbered this far apart.
_SUBGRAPHS_PER_CALL = 1000


class CallCheckpoint:
    def __init__(self, request: ToolCallRequest) -> None:
        config, info = request.runtime.config, request.runtime.execution_info
        self._own = config["configurable"]  # each call has a copy, which its tool is given
        path = config["metadata"].get("langgraph_path", ())
        self.identity = CallIdentity.of(request, was_sent=PUSH in path[:1])
        self.memory: dict[str, Any] = self._own.setdefault(_NOTE + self.identity.id, {})
        """Lasts while middleware enters the call again, within one run of the task."""
        self._saver: BaseCheckpointSaver[Any] | None = self._own.get(CONFIG_KEY_CHECKPOINTER) or None
        self._task_id = info and info.task_id
        self._checkpoint: RunnableConfig = {
            "configurable": {
                "thread_id": self._own.get("thread_id"),
                "checkpoint_ns": namespace(request).rpartition("|")[0],
                "checkpoint_id": info and info.checkpoint_id,
            }
        }
        self._notes: list[dict[str, Any]] = []
        self._unsaved: list[tuple[RunnableConfig, list[tuple[str, Any]], str]] = []
        self._was_paused = False
        self._pending: list[Interrupt] = []

    @property
    def can_pause(self) -> bool:
        return self._saver is not None

    def load(self) -> None:
        if self._saver and self._own.get(CONFIG_KEY_RESUMING):
            self._read(self._saver.get_tuple(self._checkpoint))

    async def load_async(self) -> None:
        if self._saver and self._own.get(CONFIG_KEY_RESUMING):
            self._read(await self._saver.aget_tuple(self._checkpoint))

    def _read(self, saved: CheckpointTuple | None) -> None:
        for task_id, channel, value in (saved and saved.pending_writes) or ():
            if channel == _NOTE and value["call"] == self.identity.id:
                self._notes.append(value)
            elif channel == INTERRUPT and task_id == self._task_id:
                self._pending += value
        if any(isinstance(i.value, dict) and i.id == _id(i.value.get("approval_id")) for i in self._pending):
            # A resume value with no id answers that pause. The next `interrupt()` must not find it.
            self._own[CONFIG_KEY_SCRATCHPAD].get_null_resume(True)
            self._was_paused = True

    def notes(self, kind: str) -> list[Any]:
        """What earlier runs of the task noted for this call, in no order."""
        return [note["value"] for note in self._notes if note["kind"] == kind]

    def note(self, kind: str, value: object) -> None:
        note = {"call": self.identity.id, "kind": kind, "value": value}
        self._unsaved.append((self._checkpoint, [(_NOTE, note)], str(uuid.uuid4())))

    def erase_spent_resume(self) -> None:
        """LangGraph keeps a resume value with no id in the root's checkpoint, and would offer it again."""
        if self._was_paused:
            root = {"checkpoint_ns": "", "checkpoint_id": self._own[CONFIG_KEY_CHECKPOINT_MAP][""]}
            config: RunnableConfig = {"configurable": self._checkpoint["configurable"] | root}
            self._unsaved.append((config, [(RESUME, None)], NULL_TASK_ID))

    def save(self) -> None:
        while self._saver and self._unsaved:
            with self._saving():
                self._saver.put_writes(*self._unsaved.pop())

    async def save_async(self) -> None:
        while self._saver and self._unsaved:
            with self._saving():
                await self._saver.aput_writes(*self._unsaved.pop())

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except Exception:  # the tool may have run, and its outcome must still be recorded as it was
            log.exception("the checkpoint could not keep what call %s needs to be resumed", self.identity.id)

    def pause(self, approval_id: str, value: object) -> GraphInterrupt:
        return GraphInterrupt([Interrupt(value, _id(approval_id))])

    @contextmanager
    def own_interrupts(self) -> Iterator[None]:
        """Keep the answers to a tool's `interrupt()`, and its sub-agents, apart from its siblings'."""
        if self.identity.position is None or not self._saver:
            yield
            return
        asked = self.notes("asked")
        answers = list(max((note["answers"] for note in asked), key=len, default=[]))
        resumes = self._own.get(CONFIG_KEY_RESUME_MAP) or {}
        if (question := _id(self.identity.id, len(answers))) in resumes:
            answers.append(resumes[question])
        is_awaited = any(pending.id in note["ids"] for pending in self._pending for note in asked)

        shared, send, counter = (
            self._own[CONFIG_KEY_SCRATCHPAD],
            self._own[CONFIG_KEY_SEND],
            itertools.count(),
        )
        self._own[CONFIG_KEY_SEND] = lambda writes: send([write for write in writes if write[0] != RESUME])
        self._own[CONFIG_KEY_SCRATCHPAD] = dataclasses.replace(
            shared,
            resume=answers,
            interrupt_counter=counter.__next__,
            subgraph_counter=itertools.count(self.identity.position * _SUBGRAPHS_PER_CALL).__next__,
            get_null_resume=lambda consume=False: shared.get_null_resume(consume) if is_awaited else None,
        )
        try:
            yield
        except GraphInterrupt as raised:
            interrupts = list(raised.args[0])
            if next(counter) > len(answers):  # the tool asks, and not a graph within it
                question = _id(self.identity.id, len(answers))
                interrupts = [
                    Interrupt(i.value, question, response_schema=i.response_schema) for i in interrupts
                ]
            self.note("asked", {"ids": [i.id for i in interrupts], "answers": answers})
            raise GraphInterrupt(interrupts) from None
        finally:
            self._own[CONFIG_KEY_SCRATCHPAD], self._own[CONFIG_KEY_SEND] = shared, send


def _id(*parts: object) -> str:
    """An interrupt's id, in the one form that `Command(resume={id: value})` knows."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
