// Settings alone: no channel is opened.

import assert from "node:assert/strict";
import { test } from "node:test";

import { connection } from "../src/connection.js";

test("only loopback is in clear unless told", () => {
  for (const [address, secure] of Object.entries({
    "127.0.0.1:1": false,
    "127.8.0.1:1": false,
    "[::1]:1": false,
    "localhost:1": false,
    "localhost.example:1": true,
    "127.0.0.1.example:1": true,
    "192.0.2.1:1": true,
    "[2001:db8::1]:1": true,
    "0.0.0.0:1": true,
  })) {
    const { credentials, options } = connection({ address, token: "token" });
    assert.deepEqual(
      [credentials._isSecure(), options["grpc.enable_http_proxy"]],
      [secure, Number(secure)],
      address,
    );
    assert.equal(connection({ address, token: "token", insecure: true }).credentials._isSecure(), false);
  }
});

test("bad settings get a hint, without the token", () => {
  for (const options of [
    { address: "" },
    { address: "localhost" },
    { address: "http://localhost:1" },
    { token: "Bearer secret" },
    { tls: {}, insecure: true },
    { tls: { cert: "agent.pem" } },
  ]) {
    assert.throws(
      () => connection({ address: "127.0.0.1:1", token: "secret", ...options }),
      ({ message }: Error) => message.includes("\nhint: ") && !message.includes("secret"),
    );
  }
});

test("a quiet connection is pinged", () => {
  const { options } = connection({ address: "127.0.0.1:1", token: "token" });
  // The server hangs up on a ping every 5 seconds or less, and a proxy on 30 seconds of silence.
  const pingMs = options["grpc.keepalive_time_ms"] ?? Infinity;
  assert.ok(5_000 < pingMs && pingMs < 30_000, `a ping every ${pingMs} ms`);
  assert.equal(options["grpc.keepalive_permit_without_calls"], 1);
});
