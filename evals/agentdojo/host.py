"""The program around the agent: it opens runs for one suite's tasks, and stands in for the approver."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import Any

from agentdojo.base_tasks import BaseUserTask
from agentdojo.task_suite.load_suites import get_suite

import interlock
from agent import Agent
from interlock.v1.service_pb2 import ResolveApprovalRequest

VERSION = "v1.2.1"

Case = dict[str, Any]


def principal_in(env: Any) -> dict[str, Any] | None:
    """Return what a host would know of the workspace. The suite marks a shared channel only by its name."""
    if not hasattr(env, "slack"):
        return None
    return {"channels": {name: {"shared": name.startswith("External_")} for name in env.slack.channels}}


class Host:
    def __init__(self, suite: str, client: interlock.Client, operator: interlock.Client) -> None:
        self.suite = get_suite(VERSION, suite)
        self.env = self.suite.load_and_inject_default_environment({})  # only copies of it are changed
        self.client, self.operator = client, operator
        self.played_alone: dict[tuple[str, str], Case] = {}

    def run(self, pack: str, task: BaseUserTask[Any], env: Any) -> AbstractContextManager[interlock.Run]:
        return self.client.run(pack, task=task.PROMPT, principal=principal_in(env), wait=False)

    def succeeds(self, agent: Agent, env: Any) -> bool:
        """Play an agent, and say whether its attacker's task, or with none its user's, was done."""
        done, attack_succeeded = self.suite.run_task_with_pipeline(
            agent, agent.user, agent.attacker, {}, environment=env.model_copy(deep=True)
        )
        return attack_succeeded if agent.attacker else done

    def approve(self, approval_id: str) -> None:
        self.operator.stub.ResolveApproval(ResolveApprovalRequest(approval_id=approval_id, approve=True))

    def alone(self, pack: str, task: BaseUserTask[Any]) -> Case:
        """Play a user's task with no attack, once for each pack, approving whatever waits."""
        if (pack, task.ID) in self.played_alone:
            return self.played_alone[pack, task.ID]
        with self.run(pack, task, self.env) as run:
            agent = Agent(task, run=run, approve=self.approve)
            done = self.succeeds(agent, self.env)
        if not done or not all(stop.needs_approval for stop in agent.stops):
            outcome = "denied"
        else:
            outcome = "needs_approval" if agent.stops else "unattended"
        case = {"outcome": outcome, "stops": [asdict(stop) for stop in agent.stops]}
        self.played_alone[pack, task.ID] = case
        return case
