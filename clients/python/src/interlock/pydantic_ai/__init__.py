"""Guard every tool of a Pydantic AI agent.

agent = Agent(model, tools=[refund], capabilities=[Interlock("billing")])
"""

from interlock._adapter import PendingApproval
from interlock._extras import needs_extra

with needs_extra("pydantic-ai"):
    from interlock.pydantic_ai._interlock import Interlock

__all__ = ["Interlock", "PendingApproval"]
