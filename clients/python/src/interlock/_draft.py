"""A first pack, drafted from tool functions and the frameworks' tool objects."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from pydantic import PydanticUserError

from interlock._declared import Declared, declared_in, is_tool_object
from interlock._guess import WORDS_OF_KINDS, Guess, guess_at

_HEADER = """\
# A draft: an operator must approve every call. Remove `needs` from each action
# that is safe as it is, or put rules in its place. Labels and rules are guesses
# from the tools' names. `interlock pack exposure` shows what is left open.
format: 1
"""

# The formats that a pack can check. It denies every value of any other.
_FORMATS = """
base64 base64url binary byte commonmark date date-time decimal directory-path double duration email
file-path float guid hostname html idn-email idn-hostname int int16 int32 int64 int8 ipv4 ipv6
ipvanyaddress iri iri-reference json-pointer json-string markdown password path period regex
relative-json-pointer semver textarea time uint uint16 uint32 uint64 uint8 uri uri-reference
uri-template url uuid uuid1 uuid3 uuid4 uuid5 uuid6 uuid7 uuid8
"""

# The keywords that a pack takes, by what they hold.
_HOLD_NAMED_SCHEMAS = "properties patternProperties dependentSchemas $defs definitions"
_HOLD_SCHEMAS = """
allOf anyOf oneOf prefixItems additionalProperties unevaluatedProperties propertyNames items
additionalItems unevaluatedItems contains not if then else contentSchema
"""
_HOLD_VALUES = """
$schema $id $ref $anchor $dynamicRef $dynamicAnchor $comment type enum const multipleOf maximum
exclusiveMaximum minimum exclusiveMinimum maxLength minLength maxItems minItems uniqueItems maxContains
minContains maxProperties minProperties required dependentRequired contentEncoding contentMediaType
title description default deprecated readOnly writeOnly examples dependencies nullable discriminator
example externalDocs xml
"""


class _Action(NamedTuple):
    name: str
    summary: str
    schema: dict[str, Any]
    guess: Guess


def draft_pack(name: str, functions: Iterable[object], *, exclude: Collection[str] = ()) -> str:
    """Return the text of a policy.yaml with one action for each tool, each needing approval.

    One that seems to read private data gets a label, and one that seems to send gets rules.

    Args:
        name: The pack's name.
        functions: The tools: functions, the tool objects of LangChain, OpenAI Agents or Pydantic AI,
            and toolsets. Their annotations become the schemas of their arguments.
        exclude: Parameters that the host supplies, in whichever tools have them. A framework's
            context need not be named.
    """
    if not re.fullmatch("[a-z0-9][a-z0-9_-]{0,63}", name):
        raise ValueError(
            f"{name!r} cannot name a pack\nhint: use up to 64 lower-case letters, digits, - and _"
        )
    tools: dict[str, Declared] = {}
    for tool in declared_in(functions if is_tool_object(functions) else list(functions)):
        if tools.setdefault(tool.name, tool).source != tool.source:
            raise ValueError(f"two tools are named {tool.name}\nhint: rename one")
    actions = [_action(tool, exclude) for tool in tools.values()]
    if not actions:
        raise ValueError("a pack needs at least one action\nhint: give a function")
    guesses = [action.guess for action in actions]
    has_label = any(guess.reads_private for guess in guesses)
    lines = [line for action in actions for line in _lines(action, has_label)]
    head = f"{_HEADER}name: {_scalar(name)}\n\n{_redaction(guesses) if has_label else ''}"
    return f"{head}actions:\n" + "".join(f"  {line}\n" for line in lines)


def _action(tool: Declared, exclude: Collection[str]) -> _Action:
    if not re.fullmatch("[A-Za-z0-9][A-Za-z0-9._:/#@-]{0,63}", tool.name):
        raise ValueError(
            f"{tool.name!r} cannot name an action\n"
            "hint: rename the tool: up to 64 ASCII letters, digits and ._:/#@-, with a letter or digit first"
        )
    summary = " ".join(tool.description.split("\n\n")[0].split())
    schema = _schema(tool, exclude)
    return _Action(tool.name, summary, schema, guess_at(tool.name, summary, schema))


def _redaction(guesses: list[Guess]) -> str:
    kinds = [kind for kind in WORDS_OF_KINDS if not any(kind in guess.takes for guess in guesses)]
    if not kinds:
        return ""
    line = f"redact: {_flow(kinds)}\n\n"
    if any(guess.edits for guess in guesses):
        return f"# A guess: a tool here edits, and would write the marks back. If none does, add\n# {line}"
    return f"# A guess: private data may hold these, and no tool needs them.\n{line}"


def _proposals(guess: Guess, has_label: bool) -> Iterator[str]:
    """Yield a tool's label and rules. The rules only ask, so a wrong guess never stops a call."""
    if guess.reads_private:
        yield "# A guess: this tool reads private data."
        yield "labels: [private]"
    if not (guess.delivers or guess.fetches):
        return
    yield "# A guess: this tool can send data out, if only in an address. These ask even with no needs."
    yield "rules:"
    if has_label:
        yield """  - {id: stays-in, require: '!("private" in labels)', otherwise: approval}"""
    if guess.delivers or not has_label:
        yield "  - {id: after-untrusted, once_untrusted: true, otherwise: approval}"


def _lines(action: _Action, has_label: bool) -> Iterator[str]:
    yield f"{_scalar(action.name)}:"
    if action.summary:
        yield f"  description: {_flow(action.summary)}"
    yield "  needs: [approval]"
    yield from (f"  {line}" for line in _proposals(action.guess, has_label))
    if '"x-pattern":' in json.dumps(action.schema):
        yield "  # Interlock cannot read the pattern under x-pattern, and leaves it to the tool."
    if action.schema:
        yield "  parameters:"
        for keyword, value in action.schema.items():
            if keyword in ("properties", "$defs"):
                yield f"    {keyword}:"
                yield from (f"      {_scalar(key)}: {_flow(item)}" for key, item in value.items())
            else:
                yield f"    {keyword}: {_flow(value)}"


def _schema(tool: Declared, exclude: Collection[str]) -> dict[str, Any]:
    """The schema of a tool's arguments as a pack can hold it, without empty keywords."""
    try:
        schema = tool.schema(exclude)
    except (NameError, PydanticUserError) as error:
        raise ValueError(
            f"{tool.name} has a parameter with no JSON form: {str(error).splitlines()[0]}\n"
            "hint: if the host supplies it, exclude it"
        ) from error
    _note_unchecked(schema)
    return {keyword: value for keyword, value in schema.items() if value}


def _note_unchecked(schema: object) -> None:
    """Put `x-` before each keyword that a pack cannot check, so that it is only a note."""
    if isinstance(schema, list):
        for item in schema:
            _note_unchecked(item)
    if not isinstance(schema, dict):
        return
    for keyword, value in list(schema.items()):
        if keyword in _HOLD_NAMED_SCHEMAS.split():
            _note_unchecked(list(value.values()))
        elif keyword in _HOLD_SCHEMAS.split():
            _note_unchecked(value)
        elif not _is_checked(keyword, value) and not keyword.startswith("x-"):
            schema[f"x-{keyword}"] = schema.pop(keyword)


def _is_checked(keyword: str, value: Any) -> bool:
    if keyword == "format":
        return value in _FORMATS.split()
    if keyword == "pattern":
        return _is_readable(value)
    return keyword in _HOLD_VALUES.split()


def _is_readable(pattern: str) -> bool:
    """Whether a pack can read a pattern, which must be all RE2's or all ECMAScript's."""
    parts = re.findall(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]|\(\?(?:P.|<[=!]|.)|[*+?}]\+", pattern)
    found = [p for part in parts for p in (re.findall(r"\\.", part) if part[0] == "[" else [part])]
    only_re2 = any(re.fullmatch(r"\\[Aaz]|\(\?(P<|[ims-])", part) for part in found)
    only_ecmascript = any(re.fullmatch(r"\\[1-9u]|\(\?<?[=!]", part) for part in found)
    neither = any(re.fullmatch(r"\\[NUZ]|\(\?(P=|[#>(aLux])|.\+", p) and p != r"\+" for p in found)
    return not (neither or (only_re2 and only_ecmascript))


def _flow(value: object) -> str:
    """Write a JSON value as one line of YAML."""
    match value:
        case dict():
            # This one is OpenAPI's, and asks nothing that oneOf does not.
            pairs = ((k, v) for k, v in value.items() if not (k == "discriminator" and "oneOf" in value))
            return "{" + ", ".join(f"{_scalar(k)}: {_flow(v)}" for k, v in pairs) + "}"
        case list():
            return "[" + ", ".join(map(_flow, value)) + "]"
    return _scalar(value)


def _scalar(value: object) -> str:
    """Write a scalar so that YAML 1.1, which PyYAML reads, and YAML 1.2 agree on it."""
    if isinstance(value, float):
        return re.sub(r"^(-?\d+)e", r"\1.0e", json.dumps(value))
    if not isinstance(value, str):
        return json.dumps(value)
    if re.fullmatch("(?!(?i:true|false|null|yes|no|on|off|y|n)$)[A-Za-z_][A-Za-z0-9_-]*", value):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in quoted)
