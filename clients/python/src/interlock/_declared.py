"""Tools as their authors declare them: functions, and the frameworks' objects and sets of them.

A framework's classes are known by their names, so that none is imported here.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from interlock._binding import Tool
from interlock._schemas import Schema, is_a, schema_of_fields, schema_of_function, schema_of_json

_TOOL_OBJECTS = "langchain_core.BaseTool agents.FunctionTool pydantic_ai.Tool pydantic_ai.AbstractToolset"


@dataclass(frozen=True)
class Declared:
    name: str
    description: str
    schema: Callable[[Collection[str]], Schema]
    """Gives the schema of the arguments that the server is sent, less those that are excluded."""
    source: object
    """The function behind the tool, or else the tool."""


def is_tool_object(value: object) -> bool:
    return is_a(type(value), _TOOL_OBJECTS)


def tools_of_agent(value: Any) -> list[object] | None:
    """The tools and toolsets that an agent holds, or None if it is no agent."""
    if is_a(type(value), "agents.Agent"):
        return list(value.tools)
    return list(value.toolsets) if is_a(type(value), "pydantic_ai.Agent") else None


def declared_in(value: Any) -> Iterator[Declared]:
    """Yield a tool, or each of a list or a toolset."""
    kind = type(value)
    if isinstance(value, list | tuple):
        yield from (tool for item in value for tool in declared_in(item))
    elif is_a(kind, "langchain_core.BaseTool"):
        source = getattr(value, "func", None) or getattr(value, "coroutine", None) or value
        yield Declared(value.name, value.description, functools.partial(_langchain_schema, value), source)
    elif is_a(kind, "agents.FunctionTool"):
        yield _openai_tool(value)
    elif is_a(kind, "pydantic_ai.Tool"):
        schema = functools.partial(_pydantic_schema, value)
        yield Declared(value.name, value.tool_def.description or "", schema, value.function)
    elif is_a(kind, "pydantic_ai.AbstractToolset"):
        yield from _toolset(value)
    elif callable(value):
        name = Tool(value, None, ()).name
        yield Declared(name, inspect.getdoc(value) or "", functools.partial(schema_of_function, value), value)
    else:
        raise TypeError(
            f"this {kind.__name__} is not a tool that can be drafted\n"
            "hint: give functions, or the function tools of LangChain, OpenAI Agents or Pydantic AI"
        )


def _langchain_schema(tool: Any, exclude: Collection[str]) -> Schema:
    if isinstance(tool.args_schema, dict):
        return schema_of_json(tool.args_schema, exclude)
    if tool.args_schema is None and is_a(type(tool), "langchain_core.Tool"):
        return {"additionalProperties": True, "maxProperties": 1}  # it takes its one input by any name
    shown, whole = tool.tool_call_schema, tool.get_input_schema()
    exclude = {*exclude, "runtime"}  # which ToolNode fills, whatever its type
    if not hasattr(whole, "model_fields"):
        return schema_of_json(_with_nulls(shown.schema(by_alias=False)), exclude)
    names = [name for name in shown.model_fields if name not in exclude]
    rest = whole.model_config.get("extra") == "allow" and Any
    return schema_of_fields({name: whole.model_fields[name] for name in names}, rest)


def _with_nulls(schema: Schema) -> Schema:
    """Pydantic 1 does not say that a field with no other default is null."""

    def widen(model: Schema) -> Schema:
        properties = {
            name: part if name in model.get("required", ()) else {"anyOf": [part, {"type": "null"}]}
            for name, part in model.get("properties", {}).items()
        }
        return {**model, "properties": properties}

    return {**widen(schema), "definitions": {k: widen(v) for k, v in schema.get("definitions", {}).items()}}


def _openai_tool(tool: Any) -> Declared:
    # A decorated function's own JSON Schema is the model's: strict, and with aliases.
    function = getattr(tool, "__wrapped__", None)
    if function is None:
        schema = functools.partial(schema_of_json, tool.params_json_schema)
    else:
        schema = functools.partial(schema_of_function, function)
    return Declared(tool.qualified_name, tool.description, schema, function or tool)


def _pydantic_schema(tool: Any, exclude: Collection[str]) -> Schema:
    parsed = tool.function_schema
    if not (parsed.parameter_fields or parsed.single_arg_name):  # as with Tool.from_schema
        return schema_of_json(parsed.json_schema, exclude)
    context = list(inspect.signature(tool.function).parameters)[: tool.takes_ctx]
    return schema_of_function(tool.function, {*exclude, *context})


def _toolset(toolset: Any) -> list[Declared]:
    kind = type(toolset)
    if is_a(kind, "pydantic_ai.FunctionToolset"):
        return list(declared_in(list(toolset.tools.values())))
    if is_a(kind, "pydantic_ai.CombinedToolset"):
        return list(declared_in(list(toolset.toolsets)))
    if not is_a(kind, "pydantic_ai.WrapperToolset"):
        raise TypeError(
            f"the tools of this {kind.__name__} cannot be drafted from Python\n"
            "hint: name the others, such as tools:refund; `interlock pack init --from-mcp` drafts a server's"
        )
    tools = _toolset(toolset.wrapped)
    if is_a(kind, "pydantic_ai.PrefixedToolset"):
        return [replace(tool, name=f"{toolset.prefix}_{tool.name}") for tool in tools]
    if is_a(kind, "pydantic_ai.RenamedToolset"):
        new_names = {old: new for new, old in toolset.name_map.items()}
        return [replace(tool, name=new_names.get(tool.name, tool.name)) for tool in tools]
    return tools
