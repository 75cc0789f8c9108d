"""The arguments that a tool will get, and a request that cannot come to hold others."""

from __future__ import annotations

import copy
import functools
import inspect
from dataclasses import dataclass
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool
from langchain_core.utils.pydantic import get_fields
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolCallRequest
from pydantic import BaseModel

from interlock._adapter import schema_defaults


class CallChanged(GraphBubbleUp):
    """The call is no longer the one that was judged. No handler of tool errors catches this."""


class JudgedCall:
    """Holds a call to what the server is asked about."""

    def __init__(self, request: ToolCallRequest, defaults: dict[str, Any]) -> None:
        tool, self._name = request.tool, request.tool_call["name"]
        self._schema: Any = tool.args_schema if tool and isinstance(tool.args_schema, type) else None
        self._injected = _injected(tool) if tool and self._schema else frozenset()
        given = {
            name: value for name, value in request.tool_call["args"].items() if name not in self._injected
        }
        self._given = defaults | given
        self.arguments = self._parse({})
        """With defaults and coercions, and nothing injected. None if the tool would not take them."""
        if tool and self.arguments is None:
            tool = self._validating_tool(tool)
        checked: Any = tool and _CheckedTool(tool, self)
        self._tool = checked
        call = request.tool_call.copy()
        call["args"] = copy.deepcopy(self._given)
        self.request: ToolCallRequest = _CheckedRequest(
            call, self._tool, request.state, request.runtime, self
        )

    def _parse(self, injected: dict[str, Any]) -> dict[str, Any] | None:
        given = copy.deepcopy(self._given)
        if self._schema is None:
            return given
        try:
            parsed = _without(self._schema, self._injected)(**given, **injected)
        except ValueError:
            return None
        dump = parsed.model_dump if isinstance(parsed, BaseModel) else parsed.dict  # or pydantic 1
        dumped = dump(exclude=set(self._injected))
        # A function's *args and **kwargs are fields of its schema.
        unused = {"args", "kwargs"} - given.keys()
        return {name: value for name, value in parsed if name in dumped and name not in unused}

    def _validating_tool(self, tool: BaseTool) -> BaseTool:
        """A tool that words a fault in its arguments as this one would, and can do nothing else."""

        def refuse(**_: object) -> None:
            raise CallChanged(f"{self._name} did not run: its arguments are valid only with those injected")

        return StructuredTool(
            name=tool.name,
            func=refuse,
            args_schema=_without(self._schema, self._injected),
            handle_validation_error=tool.handle_validation_error,
        )

    def follow(self, request: ToolCallRequest) -> None:
        """Check a request that later middleware has made from the judged one."""
        self.request = request
        call = request.tool_call
        if request.tool is not self._tool or (call["name"], call["args"]) != (self._name, self._given):
            raise CallChanged(
                f"{self._name} did not run: middleware changed the call after Interlock judged it\n"
                "hint: put Interlock last in the list of middleware"
            )

    def check(self, arguments: dict[str, Any]) -> None:
        """Check what the tool is about to be given, which now has what the host injects."""
        self.follow(self.request)
        injected = {name: arguments[name] for name in self._injected if name in arguments}
        if self._parse(injected) != self.arguments:
            raise CallChanged(
                f"{self._name} did not run: its schema gave other arguments than those that were judged\n"
                "hint: let no validator or nested default depend on the time, chance or an injected argument"
            )


@dataclass
class _CheckedRequest(ToolCallRequest):
    judged: JudgedCall

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if hasattr(self, "judged"):  # the last field, so `override` is checked too
            self.judged.follow(self)


class _CheckedTool:
    """Stands for a tool, so that a change made in place is seen too. A copy would lose its state."""

    def __init__(self, tool: BaseTool, judged: JudgedCall) -> None:
        self._tool, self._judged = tool, judged

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tool, name)

    def invoke(self, call: Any, config: Any) -> Any:
        self._judged.check(call["args"])
        return self._tool.invoke(call, config)

    async def ainvoke(self, call: Any, config: Any) -> Any:
        self._judged.check(call["args"])
        return await self._tool.ainvoke(call, config)


def _injected(tool: Any) -> frozenset[str]:
    """The fields that the host fills. `ToolNode` fills one named runtime, whatever its type."""
    for_model = get_fields(tool.tool_call_schema).keys() - {"runtime"}
    return frozenset(get_fields(tool.args_schema).keys() - for_model)


@functools.lru_cache(maxsize=1024)
def _without(schema: type, injected: frozenset[str]) -> type:
    """A schema with all its validators, in which the injected fields may be anything or missing."""
    fields = {"__annotations__": dict.fromkeys(injected, Any), **dict.fromkeys(injected)}
    return type(schema.__name__, (schema,), {"__module__": __name__, **fields}) if injected else schema


def made_defaults(tool: Any, given: dict[str, Any]) -> dict[str, Any]:
    """The defaults that each validation would make anew."""
    if tool and isinstance(tool.args_schema, type):
        fields: dict[str, Any] = get_fields(tool.args_schema)
        injected = _injected(tool)
        return {
            field.alias or name: field.default_factory()
            for name, field in fields.items()
            if field.default_factory
            and name not in injected
            and given.keys().isdisjoint((name, field.alias))
            and not getattr(field, "default_factory_takes_validated_data", False)
        }
    return {}


def declared_defaults(tool: Any) -> dict[str, Any]:
    """The defaults of a tool whose arguments LangChain does not validate, as with a JSON schema."""
    if not tool or isinstance(tool.args_schema, type):
        return {}
    defaults = schema_defaults(tool.args)
    if function := getattr(tool, "func", None) or getattr(tool, "coroutine", None):
        parameters = inspect.signature(function).parameters.values()
        defaults |= {
            p.name: p.default for p in parameters if p.name in tool.args and p.default is not p.empty
        }
    return {name: value for name, value in defaults.items() if value is not None}
