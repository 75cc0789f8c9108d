"""The toolset through which each call of a Pydantic AI run goes."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from pydantic_ai import ApprovalRequired, CallDeferred, ModelRetry
from pydantic_ai.messages import UserContent
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset

from interlock._adapter import ToolCall, pending_approval, schema_defaults
from interlock._errors import Paused, log
from interlock.pydantic_ai._history import Context, call_id, is_rebuilt
from interlock.pydantic_ai._results import Output

if TYPE_CHECKING:
    from interlock.pydantic_ai._interlock import Interlock

MARK = "interlock"
"""The key in the metadata of a pause, and in that of a guarded tool's definition."""


@dataclass
class GuardedToolset(WrapperToolset[Any]):
    interlock: Interlock
    prompt: str | Sequence[UserContent] | None = None
    """What the run was given. Later, `ctx.prompt` can be a tool's text from the history."""

    async def for_run(self, ctx: Context) -> AbstractToolset[Any]:
        interlock = self.interlock._with_history(ctx.messages)
        return replace(self, wrapped=await self.wrapped.for_run(ctx), interlock=interlock, prompt=ctx.prompt)

    async def get_tools(self, ctx: Context) -> dict[str, ToolsetTool[Any]]:
        return {name: self._marked(tool) for name, tool in (await super().get_tools(ctx)).items()}

    def _marked(self, tool: ToolsetTool[Any]) -> ToolsetTool[Any]:
        definition = replace(tool.tool_def, metadata={**(tool.tool_def.metadata or {}), MARK: True})
        if tool.args_validator_func is None:
            return replace(tool, tool_def=definition)

        async def validate(ctx: Context, /, **arguments: Any) -> None:
            try:
                await _validate(tool, ctx, arguments)
            except CallDeferred:
                self.interlock._require_unguarded(definition.name, "its validator sends it outside the agent")
                raise

        return replace(tool, tool_def=definition, args_validator_func=validate)

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: Context, tool: ToolsetTool[Any]
    ) -> Any:
        if not isinstance(tool_args, dict):  # a tool with only a JSON Schema has no validator
            raise ModelRetry("The arguments must be a JSON object.")
        call = ToolCall(call_id(ctx), name, _declared_defaults(tool) | tool_args)
        context, output = replace(ctx, prompt=self.prompt), Output()
        # The framework has one bit for every approval of a call. The tool gets it only if it has asked.
        has_asked = ctx.tool_call_approved and await self._has_asked(context, call, tool)

        def on_reentry() -> None:
            nonlocal has_asked
            has_asked = True

        async def execute(arguments: dict[str, Any]) -> object:
            own = replace(ctx, tool_call_approved=ctx.tool_call_approved and has_asked)
            return await output.submit(self.wrapped.call_tool(name, arguments, own, tool))

        try:
            reply = await self.interlock._guard_async(context, call, execute, on_reentry=on_reentry)
            return output.restore(reply)
        except Paused as paused:
            raise ApprovalRequired({MARK: pending_approval(call, paused)}) from None
        except CallDeferred as deferral:
            if deferral.kind == "external" and not self.interlock._is_unguarded(name):
                log.warning("%s deferred its call, and the result that you supply is not screened", name)
            raise

    async def _has_asked(self, ctx: Context, call: ToolCall, tool: ToolsetTool[Any]) -> bool:
        """Whether a resumed call's tool has asked for approval in a way that the server cannot know."""
        if tool.tool_def.kind == "unapproved":
            return True
        try:
            await _validate(tool, replace(ctx, tool_call_approved=False), call.arguments)
        except ApprovalRequired:
            return True
        # Under a new id the server does not know that the tool has paused, and it would ask for ever.
        return is_rebuilt(ctx) and await self.interlock._is_allowed_outright(ctx, call)


async def _validate(tool: ToolsetTool[Any], ctx: Context, arguments: Mapping[str, object]) -> None:
    checked = tool.args_validator_func(ctx, **arguments) if tool.args_validator_func else None
    if inspect.isawaitable(checked):
        await checked


def _declared_defaults(tool: ToolsetTool[Any]) -> dict[str, Any]:
    """The defaults of a tool whose arguments the framework does not validate, such as an MCP server's."""
    takes_anything = getattr(tool.args_validator, "title", "") in ("any", "dict[str,any]")
    schema = tool.tool_def.parameters_json_schema if takes_anything else {}
    return schema_defaults(schema.get("properties", {}))
