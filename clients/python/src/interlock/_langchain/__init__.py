"""The parts of `interlock.langchain`. Only `step` touches what LangGraph keeps private."""
