"""What a model gets in a pack that labels, withholds and redacts."""

from __future__ import annotations

import traceback

import pytest
from harness import HOSTILE, Server

import interlock

CARD = "4111 1111 1111 1111"


def test_a_wrapper_returns_the_servers_notice_of_a_withheld_result(client: interlock.Client) -> None:
    def list_staff() -> list[dict[str, str]]:
        return [{"name": "DE89370400440532013000"}]

    with client.run("records") as run:
        notice = "[WITHHELD: the result is withheld: rule bank keeps it from the model; ask for less]"
        assert run.tool(list_staff)() == notice


@pytest.mark.parametrize("pack", ["records", "redacting", "marking", "judging"])
def test_the_cause_of_an_error_is_dropped_where_content_is_guarded(
    client: interlock.Client, server: Server, pack: str
) -> None:
    def caused() -> None:
        raise OSError("the charge failed") from ValueError(f"declined {CARD}")

    def while_handling() -> None:
        try:
            raise ValueError(f"declined {CARD}")
        except ValueError:
            raise OSError("the charge failed")  # noqa: B904

    def alone() -> None:
        raise OSError("the charge failed")

    with client.run(pack) as run:
        for read in caused, while_handling:
            with pytest.raises(interlock.ToolError, match="OSError: the charge failed") as caught:
                run.call("read", read)
            assert "declined" not in "".join(traceback.format_exception(caught.value))
            assert isinstance(caught.value.original, OSError)
        with pytest.raises(OSError, match="the charge failed"):
            run.call("read", alone)
    recorded = [outcome["result"] for outcome in server.recorded(run.id, "action_result")]
    assert recorded == ["OSError: the charge failed"] * 3


def test_elsewhere_an_error_keeps_its_cause_and_the_ledger_lacks_it(
    client: interlock.Client, server: Server
) -> None:
    cause = ValueError(f"password hunter2. {HOSTILE}")

    def echo() -> None:
        raise TimeoutError("try later") from cause

    with client.run("conformance") as run, pytest.raises(TimeoutError) as caught:
        run.call("echo", echo)
    assert caught.value.__cause__ is cause
    assert server.recorded(run.id, "action_result")[0]["result"] == "TimeoutError: try later"


def test_a_certain_label_takes_the_place_of_one_in_doubt(client: interlock.Client) -> None:
    with client.run("records") as run:
        run.call("open", lambda: None)
        assert run.labels["hr"].in_doubt
        run.call("open", lambda path: None, {"path": "/srv/hr/ada"})
        assert not run.labels["hr"].in_doubt


def test_added_evidence_brings_its_label(client: interlock.Client) -> None:
    with client.run("records") as run:
        run.add_evidence(payload={"pages": [{"title": "News"}]})
        assert run.labels["web"].source == "WEB"
