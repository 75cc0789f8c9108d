"""Guard every tool of a LangChain agent, or of a LangGraph `ToolNode`.

agent = create_agent(model, tools, middleware=[Interlock("billing")], checkpointer=saver)
node = ToolNode(tools, **Interlock("billing").hooks)
"""

from interlock._adapter import PendingApproval
from interlock._extras import needs_extra

with needs_extra("langchain"):
    from interlock.langchain._interlock import Interlock

__all__ = ["Interlock", "PendingApproval"]
