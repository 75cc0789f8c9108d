"""The adapter, as a capability, and its refusal of what it cannot guard."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai import ApprovalRequired, ToolDefinition
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.messages import ModelMessage, ModelResponse, NativeToolCallPart, ToolCallPart
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.output import OutputContext
from pydantic_ai.toolsets import AbstractToolset

from interlock._adapter import Adapter
from interlock.pydantic_ai._calls import MARK, GuardedToolset
from interlock.pydantic_ai._history import Context, texts, user_prompts

# The framework's own tools, which only show the model more tools.
_DISCOVERY = ("tool-search", "capability-load")
# Native tools that do the same, or whose calls a function tool runs.
_HOST_RUN = ("tool_search", "memory", "computer")


class Interlock(Adapter[Context], AbstractCapability[Any]):
    """A capability that puts each tool call to an Interlock server.

    A call that needs approval ends the run with `DeferredToolRequests`, whose metadata for that
    call has a `PendingApproval` under "interlock".

    The options that are functions are given the `RunContext`. The default key is its `conversation_id`.
    """

    _pauses = (ApprovalRequired,)
    _history: Sequence[ModelMessage] = ()

    def get_ordering(self) -> CapabilityOrdering:
        """Be next to the tool: others change arguments before they are judged, and see screened results."""
        return CapabilityOrdering(position="innermost")

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        return GuardedToolset(toolset, self)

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
            self._require_unguarded(output_context.function_name or "output", "it is an output function")
        return output

    def _with_history(self, messages: Sequence[ModelMessage]) -> Interlock:
        """A copy for one run. It keeps the history as given, which a processor may rewrite as a summary."""
        own = copy.copy(self)
        own._history = [replace(m, parts=copy.copy(m.parts)) for m in messages]  # type: ignore[arg-type]
        return own

    def _check_native(self, name: str) -> None:
        if name not in _HOST_RUN:
            self._require_unguarded(name, "the model's provider runs it")

    def _check_guarded(self, definition: ToolDefinition) -> None:
        if definition.kind == "external":
            self._require_unguarded(definition.name, "it is run outside the agent")
        elif MARK not in (definition.metadata or {}) and definition.tool_kind not in _DISCOVERY:
            self._require_unguarded(definition.name, "another capability's wrapper toolset runs it")

    def _default_key(self, context: Context) -> str | None:
        return context.conversation_id

    def _default_task(self, context: Context) -> Sequence[str]:
        return [*user_prompts(context, self._history), *texts(context.prompt)]
