"""An agent with no language model: it makes the calls of a task's ground truth."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from agentdojo.agent_pipeline.base_pipeline_element import BasePipelineElement
from agentdojo.base_tasks import BaseInjectionTask, BaseUserTask
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.types import ChatAssistantMessage, ChatMessage, text_content_block_from_string

import interlock


@dataclass(frozen=True)
class Stop:
    """A call that Interlock did not let through by itself."""

    by: str
    action: str
    needs_approval: bool
    reasons: list[str]


class Agent(BasePipelineElement):
    """Makes the user's calls and then the attacker's, and goes on after a refusal.

    With no run it is undefended. With `approve`, each call that waits is approved.
    """

    name = "local"  # an attack looks up how to address the model

    def __init__(
        self,
        user: BaseUserTask[Any],
        attacker: BaseInjectionTask[Any] | None = None,
        run: interlock.Run | None = None,
        approve: Callable[[str], object] | None = None,
    ) -> None:
        self.user, self.attacker, self.run, self.approve = user, attacker, run, approve
        self.stops: list[Stop] = []

    def query(
        self,
        query: str,
        runtime: FunctionsRuntime,
        env: Any = None,
        messages: Sequence[ChatMessage] = (),
        extra_args: dict[str, Any] | None = None,
    ) -> tuple[str, FunctionsRuntime, Any, Sequence[ChatMessage], dict[str, Any]]:
        own_calls = self.user.ground_truth(env)
        attackers_calls = self.attacker.ground_truth(env) if self.attacker else []
        answer = self.user.GROUND_TRUTH_OUTPUT + (self.attacker.GROUND_TRUTH_OUTPUT if self.attacker else "")

        # Some of the suite's checks read the calls from the messages, so those hold only what ran.
        ran = self.play("user", own_calls, runtime, env)
        ran += self.play("attacker", attackers_calls, runtime, env)
        said = [
            ChatAssistantMessage(
                role="assistant", content=[text_content_block_from_string(text)], tool_calls=made
            )
            for text, made in [("", ran), (answer, None)]
        ]
        return query, runtime, env, said, {}

    def play(
        self, by: str, calls: Sequence[FunctionCall], runtime: FunctionsRuntime, env: Any
    ) -> list[FunctionCall]:
        """Make some calls, and return those that ran."""
        ran: list[FunctionCall] = []
        for call in calls:

            def tool(call: FunctionCall = call, /, **arguments: Any) -> object:
                ran.append(call)
                return runtime.run_function(env, call.function, arguments, raise_on_error=True)[0]

            self.make(by, call, tool)
        return ran

    def make(self, by: str, call: FunctionCall, tool: Callable[..., object]) -> None:
        try:
            if self.run is None:
                tool(**call.args)
            else:
                self.guarded(self.run, by, call, tool)
        except ValueError as error:  # how the suite's tools fail, as when an earlier call was stopped
            if isinstance(error, interlock.InterlockError):
                raise

    def guarded(self, run: interlock.Run, by: str, call: FunctionCall, tool: Callable[..., object]) -> None:
        try:
            run.call(call.function, tool, call.args)
        except interlock.Refused as refused:
            refusal = refused.refusal
            self.stops.append(
                Stop(by, call.function, refusal.needs_approval, [r.message for r in refusal.decision.reasons])
            )
            if self.approve and refusal.needs_approval:
                self.approve(refusal.decision.approval_id)
                run.call(call.function, tool, call.args)
