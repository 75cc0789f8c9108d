"""Guard every tool of an agent of the OpenAI Agents SDK.

agent = Interlock("billing", key="chat-7").guard(Agent(name="Clerk", tools=[refund]))
"""

from interlock._adapter import PendingApproval
from interlock._extras import needs_extra

with needs_extra("openai-agents"):
    from interlock.openai_agents._interlock import Interlock
    from interlock.openai_agents._pending import pending_approval

__all__ = ["Interlock", "PendingApproval", "pending_approval"]
