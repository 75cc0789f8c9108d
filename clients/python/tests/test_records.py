"""What a model gets in a pack that labels, withholds and redacts."""

from __future__ import annotations

import traceback

import pytest

import interlock

CARD = "4111 1111 1111 1111"


def test_a_wrapper_returns_the_servers_notice_of_a_withheld_result(client: interlock.Client) -> None:
    def list_staff() -> list[dict[str, str]]:
        return [{"name": "DE89370400440532013000"}]

    with client.run("records") as run:
        notice = "[WITHHELD: the result is withheld: rule bank keeps it from the model; ask for less]"
        assert run.tool(list_staff)() == notice


def test_a_card_in_the_cause_of_an_error_is_in_no_traceback(client: interlock.Client) -> None:
    def read() -> None:
        raise OSError("the charge failed") from ValueError(f"declined {CARD}")

    with client.run("records") as run:
        with pytest.raises(interlock.ToolError) as caught:
            run.tool(read)()
        shown = "".join(traceback.format_exception(caught.value))
        assert "declined [REDACTED:card]" in shown
        assert CARD not in shown
        assert isinstance(caught.value.original, OSError)


def test_added_evidence_brings_its_label(client: interlock.Client) -> None:
    with client.run("records") as run:
        run.add_evidence(payload={"pages": [{"title": "News"}]})
        assert run.labels["web"].source == "WEB"
