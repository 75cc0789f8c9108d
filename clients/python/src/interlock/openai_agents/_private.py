"""What the adapter needs and the SDK's public API does not give. No other module imports past that API."""

from __future__ import annotations

import copy
import inspect
import json
import uuid
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import Any

from agents import Agent, FunctionTool, Handoff, ItemHelpers, RunContextWrapper, RunState, Tool, UserError
from agents import agent_tool_state as nested
from agents import tool as tools
from agents._function_tool_arguments import FunctionToolApproval
from agents.function_schema import function_schema
from agents.mcp import MCPServer
from agents.models._persistent_reasoning import validate_agent_tool
from agents.run_context import _ApprovalRecord
from agents.run_internal import guardrails, tool_execution
from agents.tool_context import ToolContext
from agents.util import _approvals

evaluate_setting = _approvals.evaluate_needs_approval_setting
format_failure = tools.maybe_invoke_function_tool_failure_error_function
normalize_patch_result = tool_execution.normalize_apply_patch_result
normalize_shell_output = tool_execution.normalize_shell_output
parse_patch_call = tool_execution.coerce_apply_patch_operations
parse_shell_call = tool_execution.coerce_shell_call

_RUN_ID = "interlock-run:"


def run_notes(context: RunContextWrapper[Any], prompts: Callable[[], list[str]]) -> tuple[str, list[str]]:
    """A random id for a run, and its prompts when this was first asked. A saved run keeps both.

    The SDK has no place for them, so they are a record among the run's approvals, which approves nothing.
    """
    for name, record in context._approvals.items():
        if isinstance(name, str) and name.startswith(_RUN_ID):
            return name, record.rejected
    name, record = _RUN_ID + uuid.uuid4().hex, _ApprovalRecord(rejected=prompts())
    context._approvals[name] = record
    return name, record.rejected


def agent_behind(route: object) -> object:
    """The agent that a handoff or a tool leads to, or None if it does not say."""
    if isinstance(route, Handoff):
        return route._agent_ref and route._agent_ref()
    return route._agent_instance if isinstance(route, FunctionTool) else None


def has_session(route: object) -> bool:
    """Whether this is an agent used as a tool, which saves its input in a session."""
    invoker = getattr(route, "on_invoke_tool", None)
    if agent_behind(route) is None or not isinstance(invoker, tools._FailureHandlingFunctionToolInvoker):
        return False
    return inspect.getclosurevars(invoker._invoke_tool_impl).nonlocals["session"] is not None


def mcp_server(tool: FunctionTool) -> MCPServer | None:
    server = tool._mcp_server_ref and tool._mcp_server_ref()
    return server if isinstance(server, MCPServer) else None


def is_delegated() -> bool:
    """Whether the current run is that of an agent used as a tool."""
    gate = guardrails._input_guardrail_tool_gate.get()
    return gate is not None and validate_agent_tool in gate.settings_checks


@dataclass(frozen=True)
class Parsed:
    """A call's arguments, as its tool will get them."""

    named: dict[str, Any]
    prepared: Any = None
    """For a decorated function: the values themselves, so that they are not validated again."""


def parse(tool: FunctionTool, raw: str) -> Parsed:
    """Raise what the tool would raise for such input."""
    function = getattr(tool, "__wrapped__", None)
    if function is None:
        normalize = getattr(tool._mcp_server_ref, "normalize_arguments", str)
        return Parsed(tools._parse_function_tool_json_input(tool_name=tool.name, input_json=normalize(raw)))
    invoker: Any = tool.on_invoke_tool
    validate = invoker.prepare_arguments(raw, tool.name).owner
    prepared = validate(raw, tool.name)

    routine = function if inspect.isroutine(function) or inspect.isclass(function) else function.__call__
    schema = function_schema(routine, use_docstring_info=False, strict_json_schema=False)
    parameters = list(schema.signature.parameters.values())[schema.takes_context :]
    named = inspect.Signature(parameters).bind(*prepared.args, **prepared.kwargs).arguments
    rest: dict[str, Any] = next((named.pop(p.name, {}) for p in parameters if p.kind is p.VAR_KEYWORD), {})
    if clash := named.keys() & rest.keys():
        raise ValueError(f"{tool.name} got two arguments named {min(clash)}")
    return Parsed(named | rest, prepared)


async def asks_itself(tool: FunctionTool, context: RunContextWrapper[Any], raw: str, call_id: str) -> bool:
    """Whether the tool's own `needs_approval` pauses a call."""
    evaluation = await _approvals.evaluate_function_tool_approval(tool, context, raw, call_id)
    return evaluation.outcome != "invoke"


@dataclass(frozen=True)
class TextPolicy:
    """A `needs_approval` that is asked about the model's text, whatever that is.

    The SDK pauses without asking a function if the text is not a JSON object, and some providers send
    empty text for no arguments.
    """

    pauses: Callable[[RunContextWrapper[Any], str, str], Awaitable[bool]]

    async def __call__(self, context: RunContextWrapper[Any], arguments: object, call_id: str) -> bool:
        return await self.pauses(context, json.dumps(arguments), call_id)


async def _evaluate_approval(
    tool: FunctionTool, context: RunContextWrapper[Any], raw: str, call_id: str
) -> FunctionToolApproval:
    if not isinstance(tool.needs_approval, TextPolicy):
        return await _approvals.evaluate_function_tool_approval(tool, context, raw, call_id)
    pauses = await tool.needs_approval.pauses(context, raw, call_id)
    return FunctionToolApproval("require_approval" if pauses else "invoke", tool, tool.on_invoke_tool, raw)


# The SDK has no hook between a model's response and that pause.
vars(tool_execution)["evaluate_function_tool_approval"] = _evaluate_approval


def watch_failures(tool: FunctionTool, note: Callable[[Exception], None]) -> FunctionTool:
    """Return a copy that notes each exception which its `failure_error_function` turns into text."""
    watched = copy.copy(tool)
    invoker = getattr(watched.on_invoke_tool, "_invoke", watched.on_invoke_tool)
    if not isinstance(invoker, tools._FailureHandlingFunctionToolInvoker):
        watched.on_invoke_tool = tool.on_invoke_tool  # a subclass's method stays bound to the original
        return watched
    report = invoker._on_handled_error

    def handled(failed: FunctionTool, error: Exception, raw: str, context: ToolContext[Any]) -> None:
        note(error)
        report(failed, error, raw, context)

    invoker._on_handled_error = handled
    return watched


async def invoke(tool: FunctionTool, context: ToolContext[Any], raw: str, parsed: Parsed) -> tuple[Any, bool]:
    """Run a tool under its timeout. Return its output, and whether that is the SDK's text for an error."""
    context._function_tool_arguments = parsed.prepared
    result = await tools._invoke_function_tool_with_metadata(
        function_tool=tool, context=context, arguments=raw
    )
    return result.output, result.is_sdk_generated_error


def is_parts(tool: FunctionTool, value: object) -> bool:
    """Whether a model gets this result as parts, such as images, and not as one text."""
    return (
        tool.output_json_schema is None and ItemHelpers._convert_tool_output_as_structured(value) is not None
    )


def fits_output_type(tool: FunctionTool, context: ToolContext[Any], value: object) -> bool:
    assert context.tool_call
    try:
        ItemHelpers.tool_call_output_item(
            context.tool_call,
            value,
            output_json_schema=tool.output_json_schema,
            output_type_adapter=tool._output_type_adapter,
        )
    except UserError:
        return False
    return True


def waive_output_type(context: ToolContext[Any]) -> None:
    """Let text stand for the result of a tool that declares a type, as the SDK's own error text does."""
    setattr(context, tools._DEFAULT_FAILURE_HANDLED_ATTR, True)


def has_paused_agent(context: ToolContext[Any]) -> bool:
    """Whether this call is to an agent, which now has interruptions."""
    assert context.tool_call
    scope = nested.get_agent_tool_state_scope(context)
    return bool(
        nested._questions_to_offer(nested.peek_agent_tool_run_result(context.tool_call, scope_id=scope))
    )


def drop_paused_agent(context: ToolContext[Any]) -> None:
    if context.tool_call and has_paused_agent(context):
        nested.drop_agent_tool_run_result(
            context.tool_call, scope_id=nested.get_agent_tool_state_scope(context)
        )


State = RunState[Any, Agent[Any]]


def context_of(state: State, outermost: State) -> RunContextWrapper[Any]:
    """The context that a paused run will have once it resumes."""
    assert state._context
    assert outermost._context
    context = copy.copy(state._context)
    context.context = outermost._context.context
    context.turn_input = ItemHelpers.input_to_new_input_list(state._original_input)
    return context


def calls_of(state: State) -> Iterator[tuple[Tool, Any]]:
    """The tool and the model's item of each call in the step that paused."""
    if step := state._last_processed_response:
        yield from ((run.function_tool, run.tool_call) for run in step.functions)
        yield from ((run.custom_tool, run.tool_call) for run in step.custom_tool_calls)
        yield from ((run.shell_tool, run.tool_call) for run in step.shell_calls)
        yield from ((run.apply_patch_tool, run.tool_call) for run in step.apply_patch_calls)


def paused_agent(state: State, tool: Tool, item: Any) -> State | None:
    """The state of the agent that a call runs, if that has paused."""
    if agent_behind(tool) is None:
        return None
    result = nested.peek_agent_tool_run_result(item, scope_id=state._agent_tool_state_scope_id)
    return nested._nested_decision_state(result) if nested._questions_to_offer(result) else None
