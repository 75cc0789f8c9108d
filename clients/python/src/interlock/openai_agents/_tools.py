"""Which tools can be guarded, and by what."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from agents import (
    Agent,
    ApplyPatchTool,
    CustomTool,
    FunctionTool,
    ProgrammaticToolCallingTool,
    ShellTool,
    Tool,
    ToolSearchTool,
    UserError,
)

from interlock.openai_agents._calls import Calls, Context
from interlock.openai_agents._functions import FunctionGuard
from interlock.openai_agents._native import CustomGuard, PatchGuard, ShellGuard

Guard = FunctionGuard | CustomGuard | PatchGuard | ShellGuard


@dataclass(frozen=True)
class Toolbox:
    calls: Calls
    unguarded: frozenset[str]

    def check(self, agent: Agent[Any], tool: Tool) -> None:
        if isinstance(tool, ToolSearchTool | ProgrammaticToolCallingTool):
            return  # these only find and call the others
        if isinstance(tool, FunctionTool | CustomTool | ApplyPatchTool) or _is_local_shell(tool):
            return
        if not hasattr(tool, "name"):
            raise UserError(f"{tool!r} of the agent {agent.name!r} is not a tool\nhint: use @function_tool")
        if tool.name not in self.unguarded:
            raise UserError(
                f"Interlock cannot guard the {type(tool).__name__} of the agent {agent.name!r}\n"
                f"hint: use a function tool, or leave it be with guard(agent, unguarded=[{tool.name!r}])"
            )

    def guard(self, agent: Agent[Any], tool: Tool, run: Context) -> Tool:
        """Return a guarded copy of a tool, or a tool that needs no guard."""
        self.check(agent, tool)
        guard: Guard
        if isinstance(tool, FunctionTool):
            guard = FunctionGuard(self.calls, tool)
        elif isinstance(tool, CustomTool):
            guard = CustomGuard(self.calls, tool, run)
        elif isinstance(tool, ApplyPatchTool) or (isinstance(tool, ShellTool) and _is_local_shell(tool)):
            guard = self._lasting_guard(agent, tool)
        else:
            return tool
        guarded: Tool = guard.guarded
        vars(guarded)["_interlock"] = self.calls, guard
        return guarded

    def _lasting_guard(self, agent: Agent[Any], tool: ShellTool | ApplyPatchTool) -> Guard:
        """The SDK resumes a call of these only with the very object that paused, if that is unchanged."""
        known: dict[int, tuple[dict[str, Any], Guard]] = vars(agent).setdefault("_interlock_guards", {})
        if id(tool) not in known or known[id(tool)][0] != vars(tool):
            made = (
                ShellGuard(self.calls, tool) if isinstance(tool, ShellTool) else PatchGuard(self.calls, tool)
            )
            known[id(tool)] = vars(tool).copy(), made
        return known[id(tool)][1]


def _is_local_shell(tool: Tool) -> bool:
    return isinstance(tool, ShellTool) and tool.executor is not None


def guard_of(tool: Tool) -> tuple[Calls, Guard] | None:
    found: tuple[Calls, Guard] | None = vars(tool).get("_interlock")
    return found
