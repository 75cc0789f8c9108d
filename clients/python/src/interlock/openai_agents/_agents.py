"""Guarding an agent, and each agent that it can reach."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar

from agents import Agent, Handoff, Tool, UserError

from interlock._errors import ArgumentError
from interlock.openai_agents import _sdk
from interlock.openai_agents._calls import Calls, Context
from interlock.openai_agents._native import raise_outage
from interlock.openai_agents._tools import Toolbox

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])


class Interlock(Calls):
    """Guards agents of the OpenAI Agents SDK.

    `key` is required, since the SDK shows a tool neither its session nor its conversation's id.
    The options that are functions are given the run's `RunContextWrapper`.
    """

    def guard(self, agent: AnyAgent, *, unguarded: Collection[str] = ()) -> AnyAgent:
        """Guard an agent in place, with its clones and the agents of its handoffs and tools. Return it.

        Args:
            agent: One that no other `Interlock` guards.
            unguarded: The names of tools that cannot be guarded, such as "web_search", to be left
                as they are. Any other such tool is an error.
        """
        if not isinstance(agent, Agent):
            raise TypeError(f"guard takes an Agent, not {type(agent).__name__}")
        if self._key == self._default_key:
            raise ArgumentError(
                "the SDK does not tell a tool which conversation it is in\n"
                "hint: pass key=session.session_id, or a function such as key=lambda run: run.context.chat_id"
            )
        toolbox = Toolbox(self, frozenset([unguarded] if isinstance(unguarded, str) else unguarded))
        _adopt(agent, toolbox, by_name=True)
        return agent


def _adopt(agent: Any, toolbox: Toolbox, *, by_name: bool = False) -> None:
    """Guard an agent. One that was given to `guard` itself keeps that guard when another reaches it."""
    if held := getattr(agent, "_interlock_toolbox", None):
        if held == toolbox or (agent._interlock_by_name and not by_name):
            return
        raise _shared(f"the agent {agent.name!r}")
    for tool in agent.tools:
        toolbox.check(agent, tool)
    plain = type(agent)
    agent.__class__ = _guarded_class(plain, toolbox, by_name)
    try:
        _adopt_reachable(agent, toolbox)
    except BaseException:
        agent.__class__ = plain
        raise


def _adopt_reachable(agent: Agent[Any], toolbox: Toolbox) -> None:
    for route in (*vars(agent)["handoffs"], *agent.tools):
        target = route if isinstance(route, Agent) else _sdk.agent_behind(route)
        if target is not None:
            _adopt(target, toolbox)
        if not isinstance(route, Handoff):
            continue
        if not isinstance(route.on_invoke_handoff, _GuardedHandoff):
            route.on_invoke_handoff = _GuardedHandoff(route.on_invoke_handoff, toolbox)
        elif target is None and route.on_invoke_handoff.toolbox != toolbox:
            raise _shared(f"the handoff {route.tool_name!r}")


def _shared(what: str) -> UserError:
    return UserError(
        f"{what} is guarded already, by another Interlock or with other tools unguarded\n"
        "hint: build the agents anew for each Interlock, or have one whose key and principal are functions"
    )


@dataclass(frozen=True)
class _GuardedHandoff:
    """A handoff's function can return any agent."""

    choose: Callable[[Context, str], Awaitable[Any]]
    toolbox: Toolbox

    async def __call__(self, context: Context, arguments: str) -> Any:
        agent = await self.choose(context, arguments)
        _adopt(agent, self.toolbox)
        return agent


def _guarded_class(plain: Any, toolbox: Toolbox, by_name: bool) -> type:
    """The guard is in an agent's class because a clone keeps that, and a sandbox runs a clone."""

    class Guarded(plain):  # type: ignore[misc]
        _interlock_toolbox, _interlock_by_name = toolbox, by_name

        async def get_all_tools(self, run_context: Context) -> list[Tool]:
            raise_outage(run_context)
            _adopt_reachable(self, toolbox)
            tools = await super().get_all_tools(run_context)
            for tool in tools:
                if (target := _sdk.agent_behind(tool)) is not None:
                    _adopt(target, toolbox)
            return [toolbox.guard(self, tool, run_context) for tool in tools]

        @property
        def handoffs(self) -> Any:
            # A saved run may resume in an agent that was added after `guard`. The SDK finds it through here.
            _adopt_reachable(self, toolbox)
            return vars(self)["handoffs"]

        @handoffs.setter
        def handoffs(self, handoffs: Any) -> None:
            self.__dict__["handoffs"] = handoffs

    Guarded.__name__ = Guarded.__qualname__ = plain.__name__
    return Guarded
