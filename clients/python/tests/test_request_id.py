import time
import uuid

import pytest

from interlock._steps import request_id


def test_a_request_id_is_a_uuid7_that_sorts_by_time(monkeypatch: pytest.MonkeyPatch) -> None:
    milliseconds = 0x01A0_0000_00FF
    monkeypatch.setattr(time, "time_ns", lambda: milliseconds * 1_000_000)
    earlier = {request_id() for _ in range(200)}
    milliseconds += 1

    assert len(earlier) == 200
    assert max(earlier) < request_id()
    for text in earlier:
        assert text.startswith("01a0000000ff")
        assert uuid.UUID(text).version == 7
