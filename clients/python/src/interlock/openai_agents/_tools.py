"""Which tools can be guarded, and by what."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from agents import (
    Agent,
    ApplyPatchTool,
    CustomTool,
    FunctionTool,
    ProgrammaticToolCallingTool,
    ShellTool,
    Tool,
    ToolSearchTool,
)

from interlock._errors import ArgumentError
from interlock.openai_agents._calls import FunctionGuard
from interlock.openai_agents._history import Context
from interlock.openai_agents._native import CustomGuard, PatchGuard, ShellGuard

if TYPE_CHECKING:
    from interlock.openai_agents._interlock import Interlock

Guard = FunctionGuard | CustomGuard | PatchGuard | ShellGuard


def check_tool(interlock: Interlock, agent: Agent[Any], tool: Tool) -> bool:
    """Return whether a tool takes a guard. Raise if it needs one and cannot have it."""
    is_local_shell = isinstance(tool, ShellTool) and tool.executor is not None
    if is_local_shell or isinstance(tool, FunctionTool | CustomTool | ApplyPatchTool):
        return True
    if not hasattr(tool, "name"):
        raise ArgumentError(f"{tool!r} of the agent {agent.name!r} is not a tool\nhint: use @function_tool")
    if not isinstance(tool, ToolSearchTool | ProgrammaticToolCallingTool):  # they only reach the others
        interlock._require_unguarded(tool.name, f"it is a {type(tool).__name__} of the agent {agent.name!r}")
    return False


def guard_tool(interlock: Interlock, agent: Agent[Any], tool: Any, run: Context) -> Tool:
    """Return a guarded copy of a tool, or the tool if it takes no guard."""
    guard: Guard
    if not check_tool(interlock, agent, tool):
        unguarded: Tool = tool
        return unguarded
    if isinstance(tool, FunctionTool):
        guard = FunctionGuard(interlock, tool)
    elif isinstance(tool, CustomTool):
        guard = CustomGuard(interlock, tool, run)
    else:
        guard = _cached_guard(interlock, agent, tool)
    guarded: Tool = guard.guarded
    vars(guarded)["_interlock_guard"] = guard
    return guarded


def _cached_guard(interlock: Interlock, agent: Agent[Any], tool: ShellTool | ApplyPatchTool) -> Guard:
    """The SDK resumes a call of these only with the very object that paused, if that is unchanged."""
    known: dict[int, tuple[dict[str, Any], Guard]] = vars(agent).setdefault("_interlock_guards", {})
    if id(tool) not in known or known[id(tool)][0] != vars(tool):
        made = ShellGuard(interlock, tool) if isinstance(tool, ShellTool) else PatchGuard(interlock, tool)
        known[id(tool)] = vars(tool).copy(), made
    return known[id(tool)][1]


def guard_of(tool: Tool) -> Guard | None:
    return vars(tool).get("_interlock_guard")
