"""Functions wrapped by `run.tool` take their originals' place in a Pydantic AI agent."""

import asyncio
from typing import Any

from harness import HOSTILE, QUARANTINED, Server
from pydantic_ai import Agent, ModelRetry, RunContext
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

import interlock


def pay(ctx: RunContext[list[int]], to: str, amount: int = 5) -> str:
    """Pay someone.

    Args:
        to: Who is paid.
    """
    if to == "nobody":
        raise ModelRetry("no such payee")
    ctx.deps.append(amount)
    return f"paid {amount}"


def echo() -> str:
    """Read the inbox."""
    return HOSTILE


async def converse(tools: list[Any], paid: list[int]) -> tuple[object, list[Any]]:
    """Return the tools as the model is told of them, and what it hears from each call."""
    script = [
        ToolCallPart("echo"),
        ToolCallPart("pay", {"to": "mallory", "amount": 5000}),
        ToolCallPart("pay", {"to": "nobody"}),
        ToolCallPart("pay", {"to": "ada"}),
    ]
    offered, heard = list[object](), list[Any]()

    def model(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
        offered[:] = [(t.name, t.description, t.parameters_json_schema) for t in info.function_tools]
        heard.append(getattr(messages[-1].parts[-1], "content", None))
        return ModelResponse([script.pop(0) if script else TextPart("done")])

    await Agent(FunctionModel(model), deps_type=list[int], tools=tools).run("Pay Ada.", deps=paid)
    return offered, heard[1:]


async def check(tools: list[Any]) -> None:
    unguarded, paid = list[int](), list[int]()
    plain, _ = await converse([pay, echo], unguarded)
    offered, (inbox, refusal, retry, receipt) = await converse(tools, paid)
    assert offered == plain
    assert (unguarded, paid) == ([5000, 5], [5])
    assert (inbox, retry, receipt) == (QUARANTINED, "no such payee", "paid 5")
    assert "pay at most 1000" in refusal


def test_sync(client: interlock.Client) -> None:
    with client.run("conformance") as run:
        asyncio.run(check([run.tool(pay, exclude=["ctx"]), run.tool(echo)]))


def test_asyncio(server: Server) -> None:
    async def play() -> None:
        async with interlock.AsyncClient(server.address) as client, client.run("conformance") as run:
            await check([run.tool(pay, exclude=["ctx"]), run.tool(echo)])

    asyncio.run(play())
