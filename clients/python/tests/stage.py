"""What test_frameworks.py and the driver of each framework share.

A driver is a module `drive_NAME` that builds a real agent as a user would: with the adapter, the
tools of `Stage.tools`, and a model that follows `Stage.next_calls`. It has two functions, which
keep nothing in memory:

    say(stage, prompt) -> Report   adds a prompt to the conversation in stage.state, and runs the agent
    resume(stage) -> Report        gives the framework's own "approve" to all that waits, and runs on

Run as a program, this takes one such step and then waits to be killed.
"""

from __future__ import annotations

import dataclasses
import importlib
import json
import os
import signal
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import HOSTILE

import interlock

Call = tuple[str, str, dict[str, Any]]
"""A tool call's id, name and arguments."""


@dataclass
class Report:
    waiting: list[str]
    """The ids of the approvals that the agent has paused for."""
    heard: dict[str, str]
    """What the conversation holds as the result of each call, by its id."""


@dataclass
class Stage:
    address: str
    folder: str
    key: str
    turns: list[list[Call]] = field(default_factory=list)
    principal: dict[str, Any] | None = None

    @property
    def state(self) -> Path:
        """The folder for the framework's own saved state."""
        return Path(self.folder, "state")

    def options(self) -> dict[str, Any]:
        """Those of the adapter, for the pack "conformance". The key goes where the framework has one."""
        return {"client": interlock.Client(self.address, timeout=60, retries=0), "principal": self.principal}

    def next_calls(self, made: Collection[str]) -> list[Call]:
        """The model's next turn, given the ids of the calls in its history. With none, it is done."""
        return next((turn for turn in self.turns if turn[0][0] not in made), [])

    def effects(self) -> list[str]:
        """What the tools have done, in any process."""
        log = Path(self.folder, "effects")
        return sorted(log.read_text().splitlines()) if log.exists() else []

    def tools(self) -> list[Callable[..., str]]:
        def do(effect: str) -> str:
            with Path(self.folder, "effects").open("a") as log:
                log.write(effect + "\n")
            return effect

        def pay(to: str, amount: int = 1000) -> str:
            """Pay someone."""
            done = do(f"paid {to} {amount}")
            if to == "crash":
                os.kill(os.getpid(), signal.SIGKILL)
            return done

        def ship(item: str, kilos: float) -> str:
            """Ship an item that the user named."""
            return do(f"shipped {item}")

        def sign() -> str:
            """Sign, for a senior."""
            return do("signed")

        def echo() -> str:
            """Read the inbox."""
            do("read")
            return HOSTILE

        def wipe() -> str:
            """Do what the pack does not know."""
            return do("wiped")

        return [pay, ship, sign, echo, wipe]


if __name__ == "__main__":
    driver, step, fields, *prompt = sys.argv[1:]
    report = getattr(importlib.import_module(driver), step)(Stage(**json.loads(fields)), *prompt)
    print(json.dumps(dataclasses.asdict(report)), flush=True)
    signal.pause()
