"""Guard every tool of a Pydantic AI agent.

agent = Agent(model, tools=[refund], capabilities=[Interlock("billing")])
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

try:
    from pydantic_ai import ApprovalRequired, CallDeferred, ModelRetry, RunContext, ToolDefinition, UserError
except ImportError as error:
    raise ImportError(f"{error}\nhint: pip install 'interlock-client[pydantic-ai]'") from error
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.messages import ModelResponse, NativeToolCallPart, ToolCallPart
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.output import OutputContext
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset

from interlock._adapter import Adapter, PendingApproval, ToolCall, _resolve, pending_approval
from interlock._errors import ArgumentError, Paused, log
from interlock._permits import Grounds
from interlock._pydantic_history import call_id, texts, user_prompts
from interlock._pydantic_results import Ending
from interlock._run import Object
from interlock._sync import Client

__all__ = ["Interlock", "PendingApproval"]

Context = RunContext[Any]

# The key of a pause's metadata, and of the mark on the definition of a guarded tool.
_KEY = "interlock"
# The framework's own tools, which only show the model more tools.
_DISCOVERY = ("tool-search", "capability-load")
# Native tools that do the same, or whose calls a function tool runs.
_HOST_RUN = ("tool_search", "memory", "computer")


class _Conversation(NamedTuple):
    key: str
    task: Sequence[str]


# What a call takes by default. An agent that a tool runs finds that tool's here, and keeps it:
# its own prompt is a model's text, and its own id would give it fresh limits and no labels.
_conversation: ContextVar[_Conversation] = ContextVar("interlock_conversation")


class Interlock(Adapter[Context], AbstractCapability[Any]):
    """A capability that puts each tool call to an Interlock server.

    A call that needs approval ends the run with `DeferredToolRequests`, whose metadata for that
    call has a `PendingApproval` under "interlock".

    Args:
        pack: The name of the policy.
        principal: For whom the agent acts.
        key: Names the conversation. By default, its `conversation_id`.
        task: What the user asked for, or each of their prompts. By default, the user's prompts.
        grounds: What each proposal cites, for packs that ask.
        wait: Whether, or for how many seconds, a call waits for approval before the agent pauses.
        unguarded: The native tools, external tools and output functions that may be used unjudged.
        client: By default, one that the environment describes.

    Each of `principal`, `key`, `task` and `grounds` can be a function of the call's `RunContext`.
    """

    pauses = (ApprovalRequired,)

    def __init__(
        self,
        pack: str,
        *,
        principal: Object | Callable[[Context], Object | None] | None = None,
        key: str | Callable[[Context], str] | None = None,
        task: str | Sequence[str] | Callable[[Context], str | Sequence[str]] | None = None,
        grounds: Grounds | Callable[[Context], Grounds] | None = None,
        wait: bool | float = False,
        unguarded: Collection[str] = (),
        client: Client | None = None,
    ) -> None:
        if isinstance(unguarded, str):
            raise ArgumentError(f"unguarded is a list of names\nhint: write unguarded=[{unguarded!r}]")
        super().__init__(
            pack, principal=principal, key=key, task=task, grounds=grounds, wait=wait, client=client
        )
        self._unguarded = frozenset(unguarded)

    def get_ordering(self) -> CapabilityOrdering:
        """Be next to the tool: others change arguments before they are judged, and see screened results."""
        return CapabilityOrdering(position="innermost")

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        return _GuardedToolset(toolset, self)

    async def prepare_model_request(
        self, ctx: Context, request_context: ModelRequestContext
    ) -> ModelRequestContext:
        offered = request_context.model_request_parameters
        for native in offered.native_tools:
            self._check_native(native.unique_id)
        for definition in offered.function_tools:
            self._check_guarded(definition)
        return request_context

    async def after_model_request(
        self, ctx: Context, *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        """A provider can also have tools by a setting, or of its own accord."""
        for part in response.parts:
            if isinstance(part, NativeToolCallPart):
                self._check_native(part.tool_name)
        return response

    async def before_tool_execute(
        self, ctx: Context, *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        """A run that resumes calls tools before it makes any request."""
        self._check_guarded(tool_def)
        return args

    async def before_output_process(self, ctx: Context, *, output_context: OutputContext, output: Any) -> Any:
        if output_context.has_function:
            self._require_named(output_context.function_name or "output", "it is an output function")
        return output

    def _check_native(self, name: str) -> None:
        if name not in _HOST_RUN:
            self._require_named(name, "the model's provider runs it")

    def _check_guarded(self, definition: ToolDefinition) -> None:
        if definition.kind == "external":
            self._require_named(definition.name, "it is run outside the agent")
        elif _KEY not in (definition.metadata or {}) and definition.tool_kind not in _DISCOVERY:
            self._require_named(definition.name, "another capability's wrapper toolset runs it")

    def _require_named(self, name: str, why: str) -> None:
        if name not in self._unguarded:
            raise UserError(
                f"Interlock cannot guard {name}: {why}\n"
                f"hint: use a function tool in its place, or accept that with unguarded=[{name!r}]"
            )

    def _default_key(self, context: Context) -> str:
        if not (key := _conversation.get().key):
            raise ArgumentError("the run has no conversation_id\nhint: pass key= to Interlock")
        return key

    def _default_task(self, context: Context) -> Sequence[str]:
        return _conversation.get().task


@dataclass
class _GuardedToolset(WrapperToolset[Any]):
    interlock: Interlock
    prompt: Sequence[str] = ()
    """What the run was given. Later, `ctx.prompt` can be a tool's text from the history."""

    async def for_run(self, ctx: Context) -> AbstractToolset[Any]:
        return replace(self, wrapped=await self.wrapped.for_run(ctx), prompt=texts(ctx.prompt))

    async def get_tools(self, ctx: Context) -> dict[str, ToolsetTool[Any]]:
        return {name: self._marked(tool) for name, tool in (await super().get_tools(ctx)).items()}

    def _marked(self, tool: ToolsetTool[Any]) -> ToolsetTool[Any]:
        definition = replace(tool.tool_def, metadata={**(tool.tool_def.metadata or {}), _KEY: True})
        validator = tool.args_validator_func
        if validator is None:
            return replace(tool, tool_def=definition)

        async def validate(ctx: Context, /, **arguments: Any) -> None:
            try:
                checked = validator(ctx, **arguments)
                if inspect.isawaitable(checked):
                    await checked
            except CallDeferred:
                self.interlock._require_named(definition.name, "its validator sends it outside the agent")
                raise

        return replace(tool, tool_def=definition, args_validator_func=validate)

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: Context, tool: ToolsetTool[Any]
    ) -> Any:
        if not isinstance(tool_args, dict):  # a tool with only a JSON Schema has no validator
            raise ModelRetry("The arguments must be a JSON object.")
        own = _Conversation(ctx.conversation_id or "", [*user_prompts(ctx), *self.prompt])
        token = _conversation.set(_conversation.get(own))
        try:
            return await self._call(ToolCall(call_id(ctx), name, tool_args), _as_when_paused(ctx), tool)
        finally:
            _conversation.reset(token)

    async def _call(self, call: ToolCall, ctx: Context, tool: ToolsetTool[Any]) -> Any:
        interlock, ending = self.interlock, Ending()

        async def execute(arguments: dict[str, Any]) -> object:
            task = _resolve(interlock._task, ctx)
            _conversation.set(_Conversation(_resolve(interlock._key, ctx), texts(task)))
            return await ending.record(self.wrapped.call_tool(call.name, arguments, ctx, tool))

        try:
            return ending.deliver(await interlock._guard_async(ctx, call, execute))
        except Paused as paused:
            metadata = {_KEY: pending_approval(call, paused), "tool_call_approved": ctx.tool_call_approved}
            raise ApprovalRequired(metadata) from None
        except CallDeferred as deferral:
            if deferral.kind == "external" and call.name not in interlock._unguarded:
                log.warning("%s deferred its call, and the result that you supply is not screened", call.name)
            raise


def _as_when_paused(ctx: Context) -> Context:
    """Keep the answer to a pause of Interlock's from passing for an approval that the tool asks for."""
    metadata = ctx.tool_call_metadata
    if isinstance(metadata, dict) and _KEY in metadata:
        return replace(ctx, tool_call_approved=metadata.get("tool_call_approved") is True)
    return ctx
