from __future__ import annotations

import subprocess
from pathlib import Path
from typing import Any

import pytest
from harness import PACKS, serve

import interlock
from interlock._connection import Connection


@pytest.mark.parametrize(
    ("address", "clear"),
    [
        ("127.0.0.1:1", True),
        ("127.8.0.1:1", True),
        ("[::1]:1", True),
        ("localhost:1", True),
        ("localhost.example:1", False),
        ("127.0.0.1.example:1", False),
        ("192.0.2.1:1", False),
        ("[2001:db8::1]:1", False),
        ("0.0.0.0:1", False),
    ],
)
def test_only_loopback_is_in_clear_unless_told(address: str, clear: bool) -> None:
    # These are settings alone: no channel is opened.
    settings = Connection(address, "token", tls=None, insecure=False)
    assert (settings.credentials is None) == clear
    assert dict(settings.options)["grpc.enable_http_proxy"] != clear
    assert Connection(address, "token", tls=None, insecure=True).credentials is None


@pytest.mark.parametrize(
    "options",
    [
        {"address": ""},
        {"address": "localhost"},
        {"address": "http://localhost:1"},
        {"token": "Bearer secret"},
        {"tls": interlock.TLS(), "insecure": True},
    ],
)
def test_bad_settings_get_a_hint_without_the_token(options: dict[str, Any]) -> None:
    good: dict[str, Any] = {"address": "127.0.0.1:1", "token": "secret", "tls": None, "insecure": False}
    with pytest.raises(ValueError, match="\nhint: ") as caught:
        Connection(**good | options)
    assert "secret" not in str(caught.value)


def test_half_a_client_certificate_is_an_error() -> None:
    with pytest.raises(ValueError, match="both cert and key"):
        interlock.TLS(cert="agent.pem")


def test_a_quiet_connection_is_pinged_for_as_long_as_it_lasts() -> None:
    options = dict(Connection("127.0.0.1:1", "token", tls=None, insecure=False).options)
    # The server hangs up on a ping every 5 seconds or less, and a proxy on 30 seconds of silence.
    assert 5_000 < options["grpc.keepalive_time_ms"] < 30_000
    assert options["grpc.keepalive_permit_without_calls"] == 1
    assert options["grpc.http2.max_pings_without_data"] == 0


def test_a_missing_token_gets_a_hint(binary: Path, tmp_path: Path) -> None:
    create = ["tokens", "create", "bot", "--role", "agent", "--pack", "conformance"]
    subprocess.run([binary, *create, "--data", tmp_path], check=True, capture_output=True)
    with (
        serve(binary, tmp_path, PACKS) as server,
        interlock.Client(server.address, timeout=60) as client,
        pytest.raises(interlock.ServerError, match="\nhint: set INTERLOCK_TOKEN"),
        client.run("conformance"),
    ):
        pass
