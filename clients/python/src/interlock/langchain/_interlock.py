"""The adapter, as middleware and as the hooks of a `ToolNode`."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypedDict

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import AsyncToolCallWrapper, ToolCallRequest, ToolCallWrapper

from interlock._adapter import Adapter
from interlock._errors import Paused
from interlock.langchain._calls import Attempt, ending_the_run
from interlock.langchain._history import user_prompts
from interlock.langchain._parallel import waiting_for_siblings
from interlock.langchain._private import CallCheckpoint
from interlock.langchain._results import Output


class Hooks(TypedDict):
    wrap_tool_call: ToolCallWrapper
    awrap_tool_call: AsyncToolCallWrapper


class Interlock(Adapter[ToolCallRequest], AgentMiddleware[Any, Any, Any]):
    """Middleware that asks Interlock about each tool call. Put it last.

    The options that are functions are given the `ToolCallRequest`. The default key is the thread's id.
    """

    _pauses = (GraphBubbleUp,)
    _key_hint = 'invoke the graph with {"configurable": {"thread_id": ...}}, or pass key= to Interlock'

    @property
    def hooks(self) -> Hooks:
        """The arguments that guard a plain node: `ToolNode(tools, **interlock.hooks)`."""
        return Hooks(wrap_tool_call=self.wrap_tool_call, awrap_tool_call=self.awrap_tool_call)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Output]) -> Any:
        def execute(_: object) -> object:
            try:
                with attempt.running():
                    attempt.output = handler(attempt.request)
                return attempt.result()
            finally:
                checkpoint.save()

        with ending_the_run():
            checkpoint = CallCheckpoint(request)
            checkpoint.load()
            attempt = Attempt(request, checkpoint)
            checkpoint.save()
            if attempt.call is None:
                return handler(attempt.request)
            try:
                return attempt.answer(self._guard(request, attempt.call, execute))
            except Paused as paused:
                return attempt.pause(paused)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Output]]
    ) -> Any:
        async def execute(_: object) -> object:
            try:
                with attempt.running():
                    attempt.output = await handler(attempt.request)
                return attempt.result()
            finally:
                await checkpoint.save_async()

        async with waiting_for_siblings(request):
            with ending_the_run():
                checkpoint = CallCheckpoint(request)
                await checkpoint.load_async()
                attempt = Attempt(request, checkpoint)
                await checkpoint.save_async()
                if attempt.call is None:
                    return await handler(attempt.request)
                try:
                    return attempt.answer(await self._guard_async(request, attempt.call, execute))
                except Paused as paused:
                    return attempt.pause(paused)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        self._refuse_provider_tools(request)
        return handler(request)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        self._refuse_provider_tools(request)
        return await handler(request)

    def _refuse_provider_tools(self, request: ModelRequest[Any]) -> None:
        for tool in request.tools:
            if not isinstance(tool, dict) or _describes_function(tool):
                continue
            names = [tool[field] for field in ("name", "type") if field in tool]
            if any(map(self._is_unguarded, names)):
                continue
            with ending_the_run():
                for name in names or tool:  # in Gemini's form, each key is a tool
                    self._require_unguarded(name, "the model's provider runs it")

    def _default_key(self, context: ToolCallRequest) -> str | None:
        thread_id = context.runtime.config["configurable"].get("thread_id")
        return None if thread_id is None else str(thread_id)

    def _default_task(self, context: ToolCallRequest) -> Sequence[str]:
        return user_prompts(context)


def _describes_function(tool: dict[str, Any]) -> bool:
    """Whether a tool is only a schema, so that its calls come back to the agent."""
    if "type" in tool:
        return tool["type"] in ("function", "custom", "object")
    return not tool.keys().isdisjoint(("name", "toolSpec", "function_declarations"))
