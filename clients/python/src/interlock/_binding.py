"""A call of a tool function, fixed before the server is asked about it."""

from __future__ import annotations

import copy
import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from google.protobuf.struct_pb2 import Struct

from interlock._errors import ArgumentError
from interlock._values import encode

Pauses = tuple[type[BaseException], ...]
"""The exceptions by which a tool hands control back, to be entered again."""


@dataclass(frozen=True)
class Call:
    """An action's arguments, and a function of a private copy of just those arguments."""

    action: str
    arguments: Struct
    invoke: functools.partial[Any]
    id: str = ""
    """The host's name for the call, by which the server knows it again."""
    pauses: Pauses = ()

    @classmethod
    def of(
        cls,
        action: str,
        function: Callable[..., Any],
        arguments: Mapping[str, object],
        call_id: str | None,
        pauses: Pauses,
    ) -> Call:
        if call_id == "" or (pauses and call_id is None):
            raise ArgumentError(f"{action} did not run: it has no call id, so it could not be known again")
        copies, encoded = _freeze(action, arguments)
        return cls(action, encoded, functools.partial(function, **copies), call_id or "", pauses)


class Tool:
    """A function whose arguments are bound by name."""

    def __init__(self, function: Callable[..., Any], name: str | None, exclude: Collection[str]) -> None:
        self.function = function
        self.name: str = name or getattr(function, "__name__", "")
        if not self.name or self.name == "<lambda>":
            raise TypeError(f"{function!r} has no name\nhint: give its action as name=")
        if inspect.isasyncgenfunction(function):
            raise TypeError(f"{self.name} is an async generator\nhint: return a list")
        self.signature = inspect.signature(function)
        self.exclude = frozenset(exclude)
        if unknown := self.exclude - self.signature.parameters.keys():
            raise TypeError(f"{self.name} has no parameter {min(unknown)}\nhint: exclude is a list of names")

    def bind(self, args: tuple[object, ...], kwargs: Mapping[str, object]) -> Call:
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        named = {name: value for name, value in bound.arguments.items() if name not in self.exclude}
        # The members of **kwargs are arguments like any other.
        rest = next(
            (n for n in named if self.signature.parameters[n].kind is inspect.Parameter.VAR_KEYWORD), ""
        )
        extra = named.pop(rest, {})
        if clash := named.keys() & extra.keys():
            raise ArgumentError(f"{self.name} got two arguments named {min(clash)}")

        copies, encoded = _freeze(self.name, named | extra)
        bound.arguments.update({name: copies[name] for name in named})
        if rest:
            bound.arguments[rest] = {name: copies[name] for name in extra}
        return Call(self.name, encoded, functools.partial(self.function, *bound.args, **bound.kwargs))


def _freeze(action: str, arguments: Mapping[str, object]) -> tuple[dict[str, Any], Struct]:
    """Copy the arguments and encode the copies, so that the caller can change neither."""
    copies, encoded = {}, Struct()
    for name, value in arguments.items():
        try:
            copies[name] = copy.deepcopy(value)
            encoded.fields[name].CopyFrom(encode(copies[name], exact=True))
        except Exception as error:
            raise ArgumentError(
                f"{action} did not run: argument {name!r} cannot be sent as JSON: {error}\n"
                "hint: pass plain data, or name a parameter that the host supplies in exclude="
            ) from error
    return copies, encoded
