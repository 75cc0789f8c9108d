"""Guarding an agent, and each agent that it can reach."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from agents import Agent, Handoff, Tool

from interlock._errors import ArgumentError
from interlock.openai_agents import _private
from interlock.openai_agents._history import Context
from interlock.openai_agents._native import raise_fatal
from interlock.openai_agents._tools import check_tool, guard_tool

if TYPE_CHECKING:
    from interlock.openai_agents._interlock import Interlock


def guard_agent(agent: Any, interlock: Interlock, *, is_direct: bool = False) -> None:
    """Guard an agent. One that was given to `guard` itself keeps that guard when another reaches it."""
    if held := getattr(agent, "_interlock", None):
        if held is interlock or (agent._interlock_is_direct and not is_direct):
            return
        raise _guarded_already(f"the agent {agent.name!r}")
    for tool in agent.tools:
        check_tool(interlock, agent, tool)
    plain = type(agent)
    agent.__class__ = _guarded_class(plain, interlock, is_direct)
    try:
        _guard_reachable(agent, interlock)
    except BaseException:
        agent.__class__ = plain
        raise


def _guard_reachable(agent: Agent[Any], interlock: Interlock) -> None:
    for route in (*vars(agent)["handoffs"], *agent.tools):
        target = route if isinstance(route, Agent) else _private.agent_behind(route)
        if target is not None:
            guard_agent(target, interlock)
        if _private.has_session(route):
            interlock._trusts_history = False
        if not isinstance(route, Handoff):
            continue
        if not isinstance(route.on_invoke_handoff, _GuardedHandoff):
            route.on_invoke_handoff = _GuardedHandoff(route.on_invoke_handoff, interlock)
        elif target is None and route.on_invoke_handoff.interlock is not interlock:
            raise _guarded_already(f"the handoff {route.tool_name!r}")


def _guarded_already(what: str) -> ArgumentError:
    return ArgumentError(
        f"{what} is guarded already, by another Interlock\n"
        "hint: build the agents anew for each Interlock, or have one whose key and principal are functions"
    )


@dataclass(frozen=True)
class _GuardedHandoff:
    """A handoff's function can return any agent."""

    choose: Callable[[Context, str], Awaitable[Any]]
    interlock: Interlock

    async def __call__(self, context: Context, arguments: str) -> Any:
        agent = await self.choose(context, arguments)
        guard_agent(agent, self.interlock)
        return agent


def _guarded_class(plain: Any, interlock: Interlock, is_direct: bool) -> type:
    """The guard is in an agent's class because a clone keeps that, and a sandbox runs a clone."""

    class Guarded(plain):  # type: ignore[misc]
        _interlock, _interlock_is_direct = interlock, is_direct

        async def get_all_tools(self, run_context: Context) -> list[Tool]:
            raise_fatal(run_context)
            _guard_reachable(self, interlock)
            interlock._run_start(run_context)  # noted now, before a handoff and in any state that is saved
            tools = await super().get_all_tools(run_context)
            for tool in tools:
                if (target := _private.agent_behind(tool)) is not None:
                    guard_agent(target, interlock)
            return [guard_tool(interlock, self, tool, run_context) for tool in tools]

        @property
        def handoffs(self) -> Any:
            # A saved run may resume in an agent that was added after `guard`. The SDK finds it through here.
            _guard_reachable(self, interlock)
            return vars(self)["handoffs"]

        @handoffs.setter
        def handoffs(self, handoffs: Any) -> None:
            self.__dict__["handoffs"] = handoffs

    Guarded.__name__ = Guarded.__qualname__ = plain.__name__
    return Guarded
