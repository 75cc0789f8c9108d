"""The calls that one async `ToolNode` runs side by side."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator

from langgraph.prebuilt.tool_node import ToolCallRequest

from interlock._langchain.history import namespace


class Siblings:
    """Holds back a pause or an error until the other calls of its task have ended.

    The node ends at the first exception, and leaves the others running. A program that then
    exited would cut them off, and their outcomes would be unknown.
    """

    def __init__(self) -> None:
        self._running: dict[tuple[object, str], set[asyncio.Future[None]]] = {}

    @contextlib.asynccontextmanager
    async def join(self, request: ToolCallRequest) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        task, ended = (loop, namespace(request)), loop.create_future()
        running = self._running.setdefault(task, set())
        running.add(ended)
        try:
            try:
                await asyncio.sleep(0)  # the others join
                yield
            finally:
                ended.set_result(None)
                running.remove(ended)
                if not running:
                    del self._running[task]
        except Exception:
            if running:
                await asyncio.wait(running)
            raise
