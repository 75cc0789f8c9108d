"""The calls that one async `ToolNode` runs side by side."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator

from langgraph.prebuilt.tool_node import ToolCallRequest

from interlock.langchain._history import namespace

# The calls that have not ended, by their event loop and their graph's task.
_running: dict[tuple[object, str], set[asyncio.Future[None]]] = {}


@contextlib.asynccontextmanager
async def waiting_for_siblings(request: ToolCallRequest) -> AsyncIterator[None]:
    """Hold back a pause or an error until the other calls of its task have ended.

    The node ends at the first exception, and leaves the others running. A program that then
    exited would cut them off, and their outcomes would be unknown.
    """
    loop = asyncio.get_running_loop()
    task, ended = (loop, namespace(request)), loop.create_future()
    running = _running.setdefault(task, set())
    running.add(ended)
    try:
        try:
            await asyncio.sleep(0)  # the others join
            yield
        finally:
            ended.set_result(None)
            running.remove(ended)
            if not running:
                del _running[task]
    except Exception:
        if running:
            await asyncio.wait(running)
        raise
