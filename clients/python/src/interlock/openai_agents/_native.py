"""The shell, apply_patch and custom tools, which a model calls in forms of their own."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import hashlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from agents import (
    ApplyPatchOperation,
    ApplyPatchResult,
    ApplyPatchTool,
    CustomTool,
    ShellActionRequest,
    ShellCallOutcome,
    ShellCommandOutput,
    ShellCommandRequest,
    ShellResult,
    ShellTool,
    ToolApprovalItem,
)
from agents.tool_context import ToolContext
from pydantic import TypeAdapter, ValidationError

from interlock._adapter import Reply, ToolCall
from interlock._errors import ToolError
from interlock._outcomes import Failure
from interlock.openai_agents import _private
from interlock.openai_agents._calls import FATAL, awaited
from interlock.openai_agents._history import Context

if TYPE_CHECKING:
    from interlock.openai_agents._interlock import Interlock

# The SDK turns whatever these tools raise into text. So a fatal error waits for its run's next turn.
_fatal: WeakKeyDictionary[Context, Exception] = WeakKeyDictionary()


def raise_fatal(run: Context) -> None:
    if error := _fatal.pop(run, None):
        raise error


class _NativeGuard:
    def __init__(self, interlock: Interlock, tool: Any, needs_approval: Any, on_approval: Any) -> None:
        self.interlock, self._tool = interlock, tool
        self._asks_itself, self._answers_itself = needs_approval, on_approval
        self.guarded = copy.copy(tool)
        self.guarded.needs_approval = self._needs_approval
        self.guarded.on_approval = self._on_approval if on_approval else None

    def calls_in(self, context: Context, item: Any) -> Sequence[ToolCall]:
        raise NotImplementedError

    def _call(self, request: Any, call_id: str) -> ToolCall:
        raise NotImplementedError

    async def _needs_approval(self, context: Context, request: Any, call_id: str) -> bool:
        asks_itself = await _private.evaluate_setting(self._asks_itself, context, request, call_id)
        pending = await self.interlock._first_pending(context, [self._call(request, call_id)])
        return asks_itself or pending is not None

    async def _on_approval(self, context: Context, item: ToolApprovalItem) -> Any:
        """The tool's own handler does not answer for an operator. With no answer the run pauses."""
        if await self.interlock._first_pending(context, self.calls_in(context, item.raw_item)):
            return {}
        return await awaited(self._answers_itself(context, item))

    async def _make(
        self, run: Context, context: Context, call: ToolCall, execute: Callable[..., Any]
    ) -> Reply:
        try:
            return await self.interlock._call(context, call, execute)
        except FATAL as error:
            _fatal[run] = error
            raise


class ShellGuard(_NativeGuard):
    def __init__(self, interlock: Interlock, tool: ShellTool) -> None:
        super().__init__(interlock, tool, tool.needs_approval, tool.on_approval)
        self.guarded.executor = self._execute

    def calls_in(self, context: Context, item: Any) -> Sequence[ToolCall]:
        call = _private.parse_shell_call(item)
        return [self._call(call.action, call.call_id)]

    def _call(self, request: ShellActionRequest, call_id: str) -> ToolCall:
        return ToolCall(call_id, self._tool.name, dataclasses.asdict(request))

    async def _execute(self, request: ShellCommandRequest) -> str | ShellResult:
        async def execute(_: object) -> object:
            result = await awaited(self._tool.executor(request))
            if not isinstance(result, ShellResult):
                return str(result)
            return dataclasses.replace(
                result, output=[_private.normalize_shell_output(o) for o in result.output]
            )

        call = self._call(request.data.action, request.data.call_id)
        reply = await self._make(request.ctx_wrapper, request.ctx_wrapper, call, execute)
        if reply.failed:
            return ShellResult([ShellCommandOutput(stderr=reply.value, outcome=ShellCallOutcome("exit", 1))])
        with contextlib.suppress(ValidationError):
            return TypeAdapter(ShellResult).validate_python(reply.value)
        return str(reply.value)


class PatchGuard(_NativeGuard):
    """It is the guarded tool's editor. Each operation of a patch is a call."""

    def __init__(self, interlock: Interlock, tool: ApplyPatchTool) -> None:
        super().__init__(interlock, tool, tool.needs_approval, tool.on_approval)
        self.guarded.editor = self

    def calls_in(self, context: Context, item: Any) -> Sequence[ToolCall]:
        operations = _private.parse_patch_call(item, context_wrapper=context)
        return [self._call(operation, operation.call_id or "") for operation in operations]

    def _call(self, request: ApplyPatchOperation, call_id: str) -> ToolCall:
        arguments = {name: getattr(request, name) for name in ("type", "path", "diff", "move_to")}
        operation = hashlib.sha256(ascii(arguments).encode()).hexdigest()[:16]
        return ToolCall(f"{call_id}:{operation}", self._tool.name, arguments)

    async def _apply(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        failed = False

        async def execute(_: object) -> object:
            nonlocal failed
            returned = await awaited(getattr(self._tool.editor, operation.type)(operation))
            result = _private.normalize_patch_result(returned) or ApplyPatchResult()
            failed = result.status == "failed"
            return Failure(result.output) if failed else result.output

        context = operation.ctx_wrapper
        assert context
        reply = await self._make(context, context, self._call(operation, operation.call_id or ""), execute)
        if reply.failed:
            raise ToolError(reply.value)  # the SDK shows it, and leaves out the operations that follow
        return ApplyPatchResult("failed" if failed else "completed", reply.value and str(reply.value))

    create_file = update_file = delete_file = _apply


class CustomGuard(_NativeGuard):
    def __init__(self, interlock: Interlock, tool: CustomTool, run: Context) -> None:
        super().__init__(interlock, tool, tool.runtime_needs_approval(), tool.runtime_on_approval())
        self._run = run
        self.guarded.on_invoke_tool = self._invoke
        # A subclass may answer these from something other than the fields.
        self.guarded.runtime_needs_approval = lambda: self._needs_approval
        self.guarded.runtime_on_approval = lambda: self.guarded.on_approval

    def calls_in(self, context: Context, item: Any) -> Sequence[ToolCall]:
        fields = dict(item)
        return [self._call(fields["input"], fields["call_id"])]

    def _call(self, request: str, call_id: str) -> ToolCall:
        return ToolCall(call_id, self._tool.name, {"input": request})

    async def _invoke(self, context: ToolContext[Any], request: str) -> Any:
        async def execute(_: object) -> str:
            return str(await awaited(self._tool.on_invoke_tool(context, request)))

        reply = await self._make(self._run, context, self._call(request, context.tool_call_id), execute)
        return reply.value
