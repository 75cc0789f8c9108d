"""Guard every tool of a LangChain agent, or of a LangGraph `ToolNode`.

agent = create_agent(model, tools, middleware=[Interlock("billing")], checkpointer=saver)
node = ToolNode(tools, **Interlock("billing").hooks)
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any, TypedDict

try:
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langgraph.errors import GraphBubbleUp
    from langgraph.prebuilt.tool_node import AsyncToolCallWrapper, ToolCallRequest, ToolCallWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"interlock.langchain needs {error.name}\nhint: pip install 'interlock-client[langchain]'",
        name=error.name,
    ) from error

from interlock._adapter import Adapter
from interlock._errors import ArgumentError, Paused
from interlock._langchain.attempt import Attempt, ending_the_run
from interlock._langchain.history import user_prompts
from interlock._langchain.output import Output
from interlock._langchain.siblings import Siblings
from interlock._langchain.step import Step
from interlock._permits import Grounds
from interlock._run import Object
from interlock._sync import Client

__all__ = ["Interlock"]


class Hooks(TypedDict):
    wrap_tool_call: ToolCallWrapper
    awrap_tool_call: AsyncToolCallWrapper


class Interlock(Adapter[ToolCallRequest], AgentMiddleware[Any, Any, Any]):
    """Middleware that asks Interlock about each tool call. Put it last.

    Args:
        pack: The name of the policy.
        principal: For whom the agent acts.
        key: Names the conversation. By default, the thread's id.
        task: What the user asked for, or each of their prompts. By default, the user's messages.
        grounds: What each proposal cites, for packs that ask.
        wait: Whether, or for how many seconds, a call waits for approval before the graph pauses.
        client: By default, one that the environment describes.
        unguarded: The names or types of the tools that the model's provider may run, unseen.

    Each of `principal`, `key`, `task` and `grounds` can be a function of the `ToolCallRequest`.
    """

    pauses = (GraphBubbleUp,)

    def __init__(
        self,
        pack: str,
        *,
        principal: Object | Callable[[ToolCallRequest], Object | None] | None = None,
        key: str | Callable[[ToolCallRequest], str] | None = None,
        task: str | Sequence[str] | Callable[[ToolCallRequest], str | Sequence[str]] | None = None,
        grounds: Grounds | Callable[[ToolCallRequest], Grounds] | None = None,
        wait: bool | float = False,
        client: Client | None = None,
        unguarded: Collection[str] = (),
    ) -> None:
        super().__init__(
            pack, principal=principal, key=key, task=task, grounds=grounds, wait=wait, client=client
        )
        self._unguarded = {unguarded} if isinstance(unguarded, str) else set(unguarded)
        self._siblings = Siblings()

    @property
    def hooks(self) -> Hooks:
        """The arguments that guard a plain node: `ToolNode(tools, **interlock.hooks)`."""
        return Hooks(wrap_tool_call=self.wrap_tool_call, awrap_tool_call=self.awrap_tool_call)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Output]) -> Any:
        def execute(_: object) -> object:
            try:
                with attempt.running():
                    attempt.output = handler(attempt.sealed)
                return attempt.result()
            finally:
                step.save()

        with ending_the_run():
            step = Step(request)
            step.load()
            attempt = Attempt(request, step)
            step.save()
            if attempt.call is None:
                return handler(attempt.sealed)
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
                    attempt.output = await handler(attempt.sealed)
                return attempt.result()
            finally:
                await step.save_async()

        async with self._siblings.join(request):
            with ending_the_run():
                step = Step(request)
                await step.load_async()
                attempt = Attempt(request, step)
                await step.save_async()
                if attempt.call is None:
                    return await handler(attempt.sealed)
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
            names = [tool[field] for field in ("name", "type") if field in tool] or list(tool)
            if self._unguarded.isdisjoint(names):
                with ending_the_run():
                    raise ArgumentError(
                        f"the model's provider would run {names[0]}, where Interlock cannot guard it\n"
                        f"hint: remove that tool, or accept it with unguarded=[{names[0]!r}]"
                    )

    def _default_key(self, context: ToolCallRequest) -> str:
        thread_id = context.runtime.config["configurable"].get("thread_id")
        if thread_id in (None, ""):
            raise ArgumentError(
                "the graph has no thread id, so Interlock cannot tell its conversations apart\n"
                'hint: invoke it with {"configurable": {"thread_id": ...}}, or pass key= to Interlock'
            )
        return str(thread_id)

    def _default_task(self, context: ToolCallRequest) -> Sequence[str]:
        return user_prompts(context)


def _describes_function(tool: dict[str, Any]) -> bool:
    """Whether a tool is only a schema, so that its calls come back to the agent."""
    if "type" in tool:
        return tool["type"] in ("function", "custom", "object")
    return not tool.keys().isdisjoint(("name", "toolSpec", "function_declarations"))
