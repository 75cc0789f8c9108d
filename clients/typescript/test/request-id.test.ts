import assert from "node:assert/strict";
import { test } from "node:test";

import { requestId } from "../src/request-id.js";

test("a request id is a UUIDv7 that sorts by time", (t) => {
  let now = 0x01a0_0000_00ff;
  t.mock.method(Date, "now", () => now);
  const earlier = Array.from({ length: 200 }, requestId);
  now++;
  const later = requestId();

  assert.equal(new Set(earlier).size, earlier.length);
  for (const id of earlier) {
    assert.match(id, /^01a0000000ff7[0-9a-f]{3}[89ab][0-9a-f]{15}$/);
    assert.ok(id < later);
  }
});
