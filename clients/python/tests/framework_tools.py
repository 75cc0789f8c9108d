"""Each kind of tool that a framework has, to draft a pack from."""

from __future__ import annotations

import datetime
from typing import Annotated, Any

import agents
import pydantic_ai
from agents.tool_context import ToolContext
from langchain_core import tools as langchain
from langchain_core.runnables import RunnableConfig
from langgraph.prebuilt import InjectedState, ToolRuntime
from pydantic import BaseModel, Field, v1

SCHEMA = {
    "type": "object",
    "properties": {"query": {"type": "string"}, "limit": {"type": "integer", "default": 5}},
    "required": ["query"],
}


class Parcel(BaseModel):
    kilos: float = Field(gt=0, alias="weight")
    day: datetime.date | None = None


@langchain.tool("lc_send")
def _lc_send(
    parcel: Parcel,
    runtime: ToolRuntime,
    config: RunnableConfig,
    state: Annotated[dict[str, Any], InjectedState],
    call_id: Annotated[str, langchain.InjectedToolCallId],
    note: str = None,  # type: ignore[assignment]  # noqa: RUF013
) -> str:
    """Send a parcel."""
    return "ran"


class Lookup(langchain.BaseTool):
    name: str = "lc_class"
    description: str = "Look it up."

    def _run(self, query: str, limit: int = 5) -> str:
        return "ran"


class OldQuery(v1.BaseModel):
    query: str
    limit: int | None = None


def _ran(*args: object, **kwargs: object) -> str:
    return "ran"


LANGCHAIN: list[Any] = [
    _lc_send,
    Lookup(),
    langchain.StructuredTool(name="lc_json", description="", func=_ran, args_schema=SCHEMA),
    langchain.StructuredTool(name="lc_old", description="", func=_ran, args_schema=OldQuery),
    langchain.Tool("lc_text", _ran, ""),
]


@agents.function_tool
def oa_send(
    ctx: agents.RunContextWrapper[Any],
    parcel: Parcel,
    note: str | None = None,
    copies: int = Field(1, gt=0, alias="count"),
) -> str:
    """Send a parcel."""
    return "ran"


async def _invoke(context: ToolContext[Any], arguments: str) -> str:
    return "ran"


OPENAI: list[Any] = [oa_send, agents.FunctionTool("oa_json", "", SCHEMA, _invoke, strict_json_schema=False)]


def plain(ctx: pydantic_ai.RunContext[Any], parcel: Parcel) -> str:
    """Send a parcel."""
    return "ran"


def renamed(ctx: Any, query: Annotated[str, Field(alias="q")], note: str = Field(None, max_length=9)) -> str:  # type: ignore[assignment]
    return "ran"


def _find(query: str, limit: int = 5) -> str:
    return "ran"


del renamed.__annotations__["ctx"]
PYDANTIC: list[Any] = [
    plain,
    pydantic_ai.Tool(renamed, name="pa_named", takes_ctx=True),
    pydantic_ai.Tool.from_schema(_ran, "pa_json", "", SCHEMA),
]
TOOLSET = pydantic_ai.FunctionToolset[Any]([_find]).renamed({"find": "_find"}).prefixed("pa")
