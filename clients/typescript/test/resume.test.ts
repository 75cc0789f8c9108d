// Calls that are made again. Each new Run knows nothing of the last, as in a new process.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";

import { ArgumentError, OutcomeUnknown, Paused, ToolError, type Run } from "../src/index.js";
import { pack, proxy, Server, type Fault } from "./harness.js";

const server = await Server.start();
const client = server.client();
const mustNotRun = (): never => assert.fail("it ran");
const large = { to: "ada", amount: 500 };

function conversation(): () => Promise<Run> {
  const key = randomUUID();
  return () => client.start({ pack, key, wait: false });
}

for (const callId of ["a", undefined]) {
  test(`a new process spends a granted approval, with the id ${callId ?? "unset"}`, async () => {
    const open = conversation();
    const paused = await (await open()).call("pay", mustNotRun, large, { callId }).catch((e: unknown) => e);
    assert.ok(paused instanceof Paused && paused.needsApproval && paused.expiresAt > new Date());
    assert.equal(paused.name, "Refused");
    const { approvalId } = paused;
    await assert.rejects((await open()).call("pay", mustNotRun, large, { callId }), { approvalId });
    await server.answering(true)(paused);
    const result = await (await open()).call("pay", () => "paid", large, { callId, onApproval: mustNotRun });
    assert.deepEqual([result.value, result.repeated], ["paid", undefined]);
  });
}

test("a call that has run ends as it did then", async () => {
  const open = conversation();
  const [first, second] = [await open(), await open()];
  const { decisionId } = await first.call("echo", () => [1], {}, { callId: "a" });
  const again = await second.call("echo", mustNotRun, {}, { callId: "a" });
  assert.deepEqual(again, { value: [1], withholdings: [], decisionId, repeated: true });

  const broken = new RangeError("too far");
  await assert.rejects(
    first.call("echo", () => Promise.reject(broken), {}, { callId: "b" }),
    broken,
  );
  await assert.rejects(
    second.call("echo", mustNotRun, {}, { callId: "b" }),
    new ToolError("echo failed: RangeError: too far"),
  );

  for (const [run, fn] of [
    [first, () => new Response()],
    [second, mustNotRun],
  ] as const) {
    await assert.rejects(
      run.call("echo", fn, {}, { callId: "c" }),
      /^Withheld: echo ran.*no form for Response/,
    );
  }
});

test("a tool that pauses itself is entered again, and counted once", async () => {
  const run = await conversation()();
  const interrupt = new Error("ask the user");
  const options = { callId: "a", pauses: (error: unknown) => error === interrupt };
  await run.call("backup", () => "saved");
  await assert.rejects(
    run.call("migrate", () => Promise.reject(interrupt), {}, options),
    interrupt,
  );
  assert.equal((await run.call("migrate", () => "moved", {}, options)).value, "moved");
  assert.deepEqual(await server.outcomes(run.id), ["EXECUTED", "PAUSED", "EXECUTED"]);
});

test("a tool that an abort cuts short has an unknown outcome", async () => {
  const run = await conversation()();
  const controller = new AbortController();
  const { signal } = controller;
  function cutShort(): void {
    controller.abort();
    signal.throwIfAborted();
  }
  await assert.rejects(run.call("echo", cutShort, {}, { callId: "a", signal }), { name: "AbortError" });
  const unknown = await run.call("echo", mustNotRun, {}, { callId: "a" }).catch((error: unknown) => error);
  assert.ok(unknown instanceof OutcomeUnknown);
  const [allowed] = await server.recorded(run.id, "decision");
  assert.equal(unknown.decisionId, allowed?.decision_id);
});

test("an ALLOW on its way to an aborted caller is given back", async (t) => {
  const controller = new AbortController();
  const aborting: Fault = (forward) =>
    forward().finally(() => {
      controller.abort();
    });
  const front = await proxy(server, { Authorize: [aborting] });
  t.after(front.stop);
  const run = await front.client().start({ pack });
  const options = { callId: "a", signal: controller.signal };
  await assert.rejects(run.call("echo", mustNotRun, {}, options), { name: "AbortError" });
  assert.equal((await run.call("echo", () => "done", {}, { callId: "a" })).value, "done");
  assert.deepEqual(await server.outcomes(run.id), ["SKIPPED", "EXECUTED"]);
});

test("a call that could not be known again does not run", async () => {
  const run = await conversation()();
  for (const options of [{ callId: "" }, { pauses: () => true }]) {
    await assert.rejects(run.call("echo", mustNotRun, {}, options), ArgumentError);
  }
});

test("each prompt is part of the task", async () => {
  const key = randomUUID();
  const nut = { item: "nut", kilos: 0 };
  const first = await client.start({ pack, key, task: ["We need the bolt"] });
  await assert.rejects(first.call("ship", mustNotRun, nut), { codes: ["ORIGIN_NOT_ALLOWED"] });
  const second = await client.start({ pack, key, task: ["We need the bolt", "And the nut"] });
  assert.equal((await second.call("ship", () => "shipped", nut)).value, "shipped");
});

test("a result of many small values is sent as JSON", async () => {
  const run = await client.start({ pack });
  const zeros = Array<number>(450_000).fill(0); // 2 bytes each as JSON, and 11 as a Value
  assert.deepEqual((await run.call("echo", () => zeros)).value, zeros);
});
