"""The JSON Schema of a tool's arguments as the server is sent them: by name, with their defaults."""

from __future__ import annotations

import copy
import functools
import inspect
import re
import types
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any

from pydantic import Field, TypeAdapter
from pydantic.fields import FieldInfo

Schema = dict[str, Any]

# The types of the parameters that a framework supplies, and the marks that say so.
_SUPPLIED = """
agents.RunContextWrapper agents.ToolContext pydantic_ai.RunContext langchain_core.RunnableConfig
langchain_core.InjectedToolArg langchain_core.InjectedToolCallId langgraph.ToolRuntime
langgraph.InjectedState langgraph.InjectedStore
"""


def is_a(kind: object, names: str) -> bool:
    """Whether a class is, or extends, one of those named as PACKAGE.CLASS."""
    bases = kind.__mro__ if isinstance(kind, type) else ()
    return any(f"{base.__module__.partition('.')[0]}.{base.__name__}" in names.split() for base in bases)


def schema_of_function(function: Callable[..., Any], exclude: Collection[str]) -> Schema:
    fields: dict[str, FieldInfo] = {}
    rest: Any = False
    for name, parameter in inspect.signature(function).parameters.items():
        hint = None if name in exclude else _hint(function, parameter)
        if hint is None:
            continue
        if parameter.kind is parameter.VAR_KEYWORD:
            rest = hint
        elif parameter.kind is parameter.VAR_POSITIONAL:
            fields[name] = FieldInfo.from_annotation(list[hint])  # type: ignore[valid-type]
        elif parameter.default is parameter.empty:
            fields[name] = FieldInfo.from_annotation(hint)
        else:
            fields[name] = FieldInfo.from_annotated_attribute(hint, parameter.default)
    return schema_of_fields(fields, rest)


def schema_of_fields(fields: Mapping[str, FieldInfo], rest: Any) -> Schema:
    """`rest` is the type of any further argument, or False if there can be none."""
    hints = {name: _type_of(field) for name, field in fields.items()}
    if rest is not False:
        hints["**"] = rest
    schemas, shared = TypeAdapter.json_schemas(
        [(name, "validation", TypeAdapter(hint)) for name, hint in hints.items()]
    )
    return {
        "properties": {name: schemas[name, "validation"] for name in fields},
        "required": [name for name, field in fields.items() if field.is_required()],
        "additionalProperties": rest is not False and (schemas["**", "validation"] or True),
        **shared,
    }


def schema_of_json(given: Schema, exclude: Collection[str]) -> Schema:
    """For a tool that has only a schema. One that names no properties takes any."""
    schema = {k: v for k, v in copy.deepcopy(given).items() if k not in ("type", "title", "description")}
    if "properties" not in schema:
        schema.setdefault("additionalProperties", True)
    if schema.get("additionalProperties") == {}:  # which a draft would leave out as empty
        schema["additionalProperties"] = True
    schema["properties"] = {k: v for k, v in schema.get("properties", {}).items() if k not in exclude}
    schema["required"] = [name for name in schema.get("required", ()) if name not in exclude]
    return schema


def _type_of(field: FieldInfo) -> Any:
    """A field's type and constraints. Its alias is the model's name for it, and not the tool's."""
    notes = Field(
        title=field.title,
        description=field.description,
        examples=field.examples,
        discriminator=field.discriminator,
        json_schema_extra=field.json_schema_extra,
    )
    hint: Any = Annotated[(field.annotation, *field.metadata, notes)]
    is_nullable = field.annotation is Any or type(None) in _members(field.annotation)
    return hint | None if field.default is None and not is_nullable else hint


def _hint(function: Callable[..., Any], parameter: inspect.Parameter) -> Any:
    """A parameter's type, or None if a framework supplies it."""
    if parameter.annotation is parameter.empty:
        return Any

    # Resolved alone, since the type of one that the host supplies may exist only for type checkers.
    def alone() -> None: ...

    alone.__annotations__ = {"it": parameter.annotation}
    try:
        hint = typing.get_type_hints(alone, _globals(function), include_extras=True)["it"]
    except NameError:
        words = re.findall(r"\w+", str(parameter.annotation))
        if any(name.partition(".")[2] in words for name in _SUPPLIED.split()):
            return None
        raise
    return None if _is_supplied(hint) else hint


def _globals(function: Any) -> dict[str, Any]:
    function = inspect.unwrap(function)
    if isinstance(function, functools.partial):
        return _globals(function.func)
    return getattr(function, "__globals__", None) or getattr(inspect.getmodule(function), "__dict__", {})


def _is_supplied(hint: object) -> bool:
    if members := _members(hint):
        return any(map(_is_supplied, members))
    return is_a(typing.get_origin(hint) or hint, _SUPPLIED) or is_a(type(hint), _SUPPLIED)


def _members(hint: object) -> tuple[object, ...]:
    """The types of a union, or an annotated type and its marks."""
    is_compound = typing.get_origin(hint) in (Annotated, typing.Union, types.UnionType)
    return typing.get_args(hint) if is_compound else ()
