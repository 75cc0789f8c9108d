"""The command `python -m interlock draft`."""

from __future__ import annotations

import argparse
import importlib
import inspect
import os
import sys
from pathlib import Path

from interlock._declared import declared_in, is_tool_object, tools_of_agent
from interlock._draft import draft_pack


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m interlock")
    about = "Draft a pack from tools. Every action needs approval until you say otherwise."
    draft = parser.add_subparsers(required=True, dest="command").add_parser(
        "draft", help=about, description=about
    )
    draft.add_argument("dir", type=Path, metavar="DIR", help="the pack's folder, which also names it")
    draft.add_argument(
        "tools",
        nargs="+",
        metavar="MODULE[:NAME]",
        help="a function, a tool, a list of them or an agent, or all that a module has; it is imported",
    )
    draft.add_argument(
        "--exclude", action="append", default=[], metavar="NAME", help="a parameter that the host supplies"
    )
    args = parser.parse_args()

    policy = args.dir / "policy.yaml"
    try:
        tools = [tool for spec in args.tools for tool in _tools(spec)]
        text = draft_pack(args.dir.resolve().name, tools, exclude=args.exclude)
        args.dir.mkdir(parents=True, exist_ok=True)
        with policy.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError as error:
        parser.exit(2, f"{error.filename} exists already\nhint: choose another folder\n")
    except (ImportError, AttributeError) as error:
        parser.exit(2, f"{error}\nhint: name tools as Python imports them, such as agent.tools:send_mail\n")
    except (OSError, TypeError, ValueError) as error:
        parser.exit(2, f"{error}\n")
    sys.stdout.write(f"wrote {policy}\nnext: interlock serve --packs {args.dir}\n")
    # A folder is written so that it is not taken for the name of a shipped pack.
    sys.stdout.write(
        "Each action needs approval, so none is exposed. After each change, see what it leaves open with: "
        f'interlock pack exposure "{os.path.join(os.curdir, args.dir)}"\n'
    )


def _tools(spec: str) -> list[object]:
    module_name, _, name = spec.partition(":")
    module = importlib.import_module(module_name)
    if name:
        held = tools_of_agent(getattr(module, name))
        return [getattr(module, name)] if held is None else _draftable(held)
    public = [value for key, value in vars(module).items() if not key.startswith("_")]
    objects = _draftable([tool for value in public for tool in _tool_objects(value)])
    # A function that a tool object wraps is drafted once, as that tool.
    wrapped = [tool.source for tool in declared_in(objects)]
    functions = [f for f in public if inspect.isfunction(f) and f.__module__ == module.__name__]
    return [*(function for function in functions if function not in wrapped), *objects]


def _tool_objects(value: object) -> list[object]:
    """Those that a variable holds, with whatever is listed among them."""
    items = list(value) if isinstance(value, list | tuple) else [value]
    return tools_of_agent(value) or (items if any(map(is_tool_object, items)) else [])


def _draftable(found: list[object]) -> list[object]:
    """The tools that can be drafted. Each other is reported, once."""
    kept = []
    for tool in {id(tool): tool for tool in found}.values():
        try:
            list(declared_in(tool))
        except TypeError as error:
            sys.stderr.write(f"left out: {str(error).splitlines()[0]}\n")
        else:
            kept.append(tool)
    return kept


if __name__ == "__main__":
    main()
