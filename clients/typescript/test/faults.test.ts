// A server that is down, slow or strange, as a proxy plays it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { status } from "@grpc/grpc-js";

import { ArgumentError, InterlockError, Unrecorded, type Fallback } from "../src/index.js";
import { AuthorizeResponse, Role, Verdict } from "../src/gen/index.interlock.v1.js";
import { pack, proxy, Server, type Fault } from "./harness.js";

const server = await Server.start();
const mustNotRun = (): never => assert.fail("it ran");

const failing = (code: status) => (): Promise<never> =>
  Promise.reject(Object.assign(new Error("injected"), { code }));
const down = failing(status.UNAVAILABLE);
const lost: Fault = (forward) => forward().then(down);
const answering =
  (fields: object): Fault =>
  () =>
    Promise.resolve(AuthorizeResponse.encode(AuthorizeResponse.create(fields)).finish());

for (const [name, faults] of Object.entries<Fault[]>({
  down: [down, down],
  "losing replies": [lost, lost],
  failing: [failing(status.INTERNAL)],
  "sending garbage": [() => Promise.resolve(Buffer.from("\xff not protobuf", "latin1"))],
  "giving no verdict": [answering({})],
  "giving an unknown verdict": [answering({ verdict: 99, decisionId: "d" })],
  "naming no decision": [answering({ verdict: Verdict.VERDICT_ALLOW })],
  "replaying another's decision": [
    answering({ verdict: Verdict.VERDICT_ALLOW, decisionId: "d", replayed: true }),
  ],
})) {
  test(`with the server ${name}, nothing runs`, async (t) => {
    const front = await proxy(server, { Authorize: [...faults] });
    t.after(front.stop);
    const run = await front.client().start({ pack });
    const tool = t.mock.fn();
    await assert.rejects(run.call("echo", tool), InterlockError);
    assert.equal(tool.mock.callCount(), 0);
    assert.deepEqual(front.calls, ["StartRun", ...faults.map(() => "Authorize")]);
  });
}

test("with the server slow, nothing runs", async (t) => {
  const front = await proxy(server, { Authorize: [() => new Promise(() => undefined)] });
  t.after(front.stop);
  const run = await front.client({ timeoutMs: 3000, retries: 0 }).start({ pack });
  await assert.rejects(run.call("echo", mustNotRun), { status: status.DEADLINE_EXCEEDED });
});

test("lost replies run the tool once", async (t) => {
  const once = ["StartRun", "RecordOutcome", "FinishRun"].map((name) => [name, [lost]] as [string, Fault[]]);
  const faults = Object.fromEntries([
    ...once,
    ["AwaitApproval", [lost, failing(status.CANCELLED)] as Fault[]],
    ["Authorize", [lost, (forward) => forward(), lost] as Fault[]],
  ]);
  const front = await proxy(server, faults);
  t.after(front.stop);
  const tool = t.mock.fn();
  const runId = await front.client().run({ pack, onApproval: server.answering(true) }, async (run) => {
    await run.call("pay", tool, { to: "ada", amount: 500 });
    return run.id;
  });
  assert.deepEqual(Object.values(faults).flat(), []);
  assert.equal(tool.mock.callCount(), 1);
  assert.equal((await server.recorded(runId, "decision")).length, 2);
  assert.deepEqual(await server.outcomes(runId), ["EXECUTED"]);
});

test("an outcome is owed until it is recorded", async (t) => {
  const front = await proxy(server, { RecordOutcome: [down, down, (forward) => forward(), lost, lost] });
  t.after(front.stop);
  const run = await front.client().start({ pack });
  await assert.rejects(
    run.call("backup", () => "unscreened"),
    Unrecorded,
  );
  await assert.rejects(
    run.call("migrate", () => "unscreened"),
    Unrecorded,
  );
  assert.equal(await run.finish(), undefined);
  assert.deepEqual(await server.outcomes(run.id), ["EXECUTED", "EXECUTED"]);
});

test("a human is reached when the server is gone", async () => {
  const front = await proxy(server, {});
  const handed: Fallback[] = [];
  const run = await front
    .client({ retries: 2 })
    .start({ pack, onFallback: (fallback) => handed.push(fallback) });
  front.stop();
  await assert.rejects(run.finish(), { name: "ServerError" });
  await assert.rejects(run.finish(), /hint: check that `interlock serve`/);
  assert.equal(handed.length, 1);
  assert.match(handed[0]?.message ?? "", /this is unrecorded/);
});

test("a missing token gets a hint", async () => {
  const strict = await Server.start();
  await strict.operator.stub.createToken({ name: "bot", role: Role.ROLE_AGENT, packs: [pack] });
  await assert.rejects(strict.client().start({ pack }), /\nhint: set INTERLOCK_TOKEN/);
});

test("leaving a keyed run sends what it owes", async (t) => {
  const front = await proxy(server, { RecordOutcome: [down, down] });
  t.after(front.stop);
  const work = front.client().run({ pack, key: "owes" }, (run) => run.call("echo", () => "done"));
  await assert.rejects(work, Unrecorded);
  assert.deepEqual(front.calls, ["StartRun", "Authorize", "RecordOutcome", "RecordOutcome", "RecordOutcome"]);
});

test("what cannot be sent opens no run", async (t) => {
  const front = await proxy(server, {});
  t.after(front.stop);
  const bad = [
    { key: "" },
    { principal: ["ada"] },
    { principal: { limit: NaN } },
    { payload: Buffer.from("{}") },
  ];
  for (const options of bad) await assert.rejects(front.client().start({ pack, ...options }), ArgumentError);
  assert.deepEqual(front.calls, []);
});
