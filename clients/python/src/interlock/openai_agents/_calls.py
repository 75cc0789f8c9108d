"""Function tools, among them the tools of MCP servers and agents used as tools."""

from __future__ import annotations

import copy
import functools
import inspect
import json
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from agents import FunctionTool, ModelBehaviorError
from agents.mcp import MCPServer, MCPToolCustomDataContext
from agents.tool_context import ToolContext

from interlock._adapter import ToolCall, schema_defaults
from interlock._errors import ArgumentError, ServerError, Unrecorded
from interlock._outcomes import Failure
from interlock.openai_agents import _private
from interlock.openai_agents._history import Context
from interlock.openai_agents._results import Output

if TYPE_CHECKING:
    from interlock.openai_agents._interlock import Interlock

FATAL = (ServerError, Unrecorded, ArgumentError)
"""The errors that end a run. The SDK would turn them into text for a model."""


class AgentPaused(Exception):
    """An agent that runs as a tool has interruptions. The SDK enters the tool again to resume it."""


async def awaited(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


class FunctionGuard:
    """Its `guarded` is a copy of the tool, whose approval and invocation go through the server."""

    def __init__(self, interlock: Interlock, tool: FunctionTool) -> None:
        self.interlock, self._tool = interlock, tool
        self.guarded = copy.copy(tool)
        self.guarded.needs_approval = _private.TextPolicy(self._needs_approval)
        self.guarded.on_invoke_tool = self._invoke
        self.guarded.timeout_seconds = None  # it is for the tool, and not for the server or an operator

    def calls_in(self, context: Context, item: Any) -> Sequence[ToolCall]:
        return self._calls_of(item.arguments, item.call_id)

    def _calls_of(self, raw: str, call_id: str) -> Sequence[ToolCall]:
        try:
            return [self._call(_private.parse(self._tool, raw), call_id)]
        except Exception:
            return []  # the model is told when the call is made

    def _call(self, parsed: _private.Parsed, call_id: str) -> ToolCall:
        properties = {} if parsed.prepared else self._tool.params_json_schema.get("properties", {})
        return ToolCall(call_id, self._tool.qualified_name, schema_defaults(properties) | parsed.named)

    async def _needs_approval(self, context: Context, raw: str, call_id: str) -> bool:
        asks_itself = await _private.asks_itself(self._tool, context, raw, call_id)
        pending = await self.interlock._first_pending(context, self._calls_of(raw, call_id))
        return asks_itself or pending is not None

    async def _invoke(self, context: ToolContext[Any], raw: str) -> Any:
        await self._check_enabled(context)
        try:
            parsed = _private.parse(self._tool, raw)
        except Exception as error:
            text = await _private.format_failure(function_tool=self._tool, context=context, error=error)
            if text is None:
                raise
            return text

        output = Output(functools.partial(_private.is_parts, self._tool))
        execution = _Execution(self._tool, context, raw, parsed, output)
        call = self._call(parsed, context.tool_call_id)
        try:
            reply = await self.interlock._call(context, call, execution.run)
        except AgentPaused:
            return None
        finally:
            if execution.fatal:
                raise execution.fatal
        # An agent whose result came from the ledger, or that may not go on, has nothing more to ask.
        _private.drop_paused_agent(context)

        value = output.restore(reply.value)
        is_text = reply.is_notice or execution.is_sdk_error
        if is_text or not _private.fits_output_type(self._tool, context, value):
            _private.waive_output_type(context)
        return value

    async def _check_enabled(self, context: ToolContext[Any]) -> None:
        """The SDK looks again just before a call, but only at the tools that an agent itself holds."""
        if not await _private.evaluate_setting(self._tool.is_enabled, context, context.agent):
            raise ModelBehaviorError(f"Tool {self._tool.name} is currently disabled.")


def _fatal_cause(error: BaseException | None) -> BaseException | None:
    return error if error is None or isinstance(error, FATAL) else _fatal_cause(error.__cause__)


@dataclass
class _Execution:
    """One run of a tool. The SDK returns most errors as text, so this watches for them."""

    tool: FunctionTool
    context: ToolContext[Any]
    raw: str
    parsed: _private.Parsed
    output: Output
    failed: bool = False
    is_sdk_error: bool = False
    fatal: BaseException | None = None
    """What ended an agent inside the tool, and so ends this run too."""

    async def run(self, arguments: dict[str, Any]) -> object:
        watched = _private.watch_failures(self.tool, self._note)
        if self.tool.timeout_error_function:
            watched.timeout_error_function = self._timed_out
        if server := _private.mcp_server(self.tool):
            _ErrorWatch.install(server)
        raw = self.raw if self.parsed.prepared else json.dumps(arguments, ensure_ascii=False)
        token = _execution.set(self)
        try:
            result, self.is_sdk_error = await _private.invoke(watched, self.context, raw, self.parsed)
        finally:
            _execution.reset(token)
        if self.failed or self.is_sdk_error:
            return Failure(self.output.submit(result))
        if _private.has_paused_agent(self.context):
            raise AgentPaused
        return self.output.submit(result)

    def _note(self, error: Exception) -> None:
        self.failed, self.fatal = True, _fatal_cause(error)

    async def _timed_out(self, context: Context, error: Exception) -> Any:
        assert self.tool.timeout_error_function
        self._note(error)
        return await awaited(self.tool.timeout_error_function(context, error))


_execution: ContextVar[_Execution] = ContextVar("interlock_execution")


@dataclass(frozen=True)
class _ErrorWatch:
    """An MCP server's `custom_data_extractor`, which alone is told that a result is an error."""

    own: Any

    @classmethod
    def install(cls, server: MCPServer) -> None:
        own = getattr(server, "custom_data_extractor", None)
        if not isinstance(own, cls):
            server.custom_data_extractor = cls(own)

    def __call__(self, result: MCPToolCustomDataContext) -> Any:
        execution = _execution.get(None)
        if result.is_error and execution and execution.context is result.run_context:
            execution.failed = True
        return self.own and self.own(result)
