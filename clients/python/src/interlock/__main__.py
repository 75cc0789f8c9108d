"""The command `python -m interlock draft`."""

from __future__ import annotations

import argparse
import importlib
import inspect
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from interlock._draft import draft_pack


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m interlock")
    about = "Draft a pack from tool functions. Every action needs approval until you say otherwise."
    draft = parser.add_subparsers(required=True, dest="command").add_parser(
        "draft", help=about, description=about
    )
    draft.add_argument("dir", type=Path, metavar="DIR", help="the pack's folder, which also names it")
    draft.add_argument(
        "tools",
        nargs="+",
        metavar="MODULE[:FUNCTION]",
        help="a function, or all public ones of a module; it is imported",
    )
    draft.add_argument(
        "--exclude", action="append", default=[], metavar="NAME", help="a parameter that the host supplies"
    )
    args = parser.parse_args()

    policy = args.dir / "policy.yaml"
    try:
        functions = [function for spec in args.tools for function in _functions(spec)]
        text = draft_pack(args.dir.resolve().name, functions, exclude=args.exclude)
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


def _functions(spec: str) -> list[Callable[..., Any]]:
    module_name, _, name = spec.partition(":")
    module = importlib.import_module(module_name)
    if name:
        return [getattr(module, name)]
    return [
        value
        for key, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__ and not key.startswith("_")
    ]


if __name__ == "__main__":
    main()
