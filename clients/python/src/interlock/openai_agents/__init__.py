"""Interlock for the OpenAI Agents SDK.

agent = Interlock("billing", key="chat-7").guard(Agent(name="Clerk", tools=[refund]))
"""

try:
    import agents  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "interlock.openai_agents needs the OpenAI Agents SDK\n"
        "hint: pip install 'interlock-client[openai-agents]'",
        name=error.name,
    ) from error

from interlock._adapter import PendingApproval
from interlock.openai_agents._agents import Interlock
from interlock.openai_agents._pending import pending_approval

__all__ = ["Interlock", "PendingApproval", "pending_approval"]
