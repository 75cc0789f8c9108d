// An adapter's call whose run closes under it.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Adapter, type AdapterOptions } from "../src/adapter.js";
import { proxy, scratch, Server, type Fault } from "./harness.js";

const pack = "edited";
const folder = mkdtempSync(join(scratch, "pack-"));
function writePack(): void {
  const actions = { read: {}, shred: { needs: ["approval"] } };
  const policy = { format: 1, name: pack, description: randomUUID(), actions };
  writeFileSync(join(folder, "policy.yaml"), JSON.stringify(policy));
}
writePack();
const server = await Server.start(["--packs", folder]);
const client = server.client();

/** Changes the pack, and has another call of the conversation open a run on it. */
async function edit(key: string): Promise<void> {
  const old = await client.start({ pack, key });
  writePack();
  while ((await client.start({ pack, key })).id === old.id) await sleep(50);
}

async function cancel(key: string): Promise<void> {
  await server.operator.stub.cancelRun({ runId: (await client.start({ pack, key })).id });
}

async function finish(key: string): Promise<void> {
  await (await client.start({ pack, key, onFallback: () => undefined })).finish();
}

async function call(action: string, options: Omit<AdapterOptions<undefined>, "pack">): Promise<unknown> {
  const adapter = new Adapter({ pack, client, ...options });
  const result = await adapter.within(undefined, [], (run) =>
    run.call(action, () => "done", {}, { callId: "a" }),
  );
  return result.value;
}

/** Makes a call, with one event just before each of its Authorize requests. */
async function callAfter(...events: ((key: string) => Promise<void>)[]): Promise<unknown> {
  const key = randomUUID();
  const faults = events.map(
    (event): Fault =>
      (forward) =>
        event(key).then(forward),
  );
  const front = await proxy(server, { Authorize: faults });
  return call("read", { key, client: front.client() }).finally(front.stop);
}

test("a call follows its key to the next run", async () => {
  assert.equal(await callAfter(edit), "done");
});

test("a waiting call waits for a new approval", async () => {
  const key = randomUUID();
  let waits = 0;
  const onApproval = (decision: { approvalId: string }): Promise<unknown> =>
    waits++ === 0 ? edit(key) : server.answering(true)(decision);
  assert.deepEqual([await call("shred", { key, wait: true, onApproval }), waits], ["done", 2]);
});

test("a call that would pause does so in the next run", async () => {
  for (const wait of [false, 60_000]) {
    const key = randomUUID();
    const runs: string[] = [];
    const onApproval = () => (runs.length === 1 ? edit(key) : undefined);
    const adapter = new Adapter({ pack, client, key, wait, onApproval });
    const paused = await adapter.within(undefined, [], async (run) => {
      if (runs.push(run.id) === 1 && !wait) await edit(key);
      return run.foresee("shred", {}, { callId: "a", ...(runs.length > 1 && { wait: false }) });
    });
    assert.deepEqual([runs.length, paused?.decision.runId], [2, runs[1]]);
  }
});

test("a call is asked again only once", async () => {
  await assert.rejects(callAfter(edit, edit), { codes: ["RUN_CLOSED"] });
});

test("a run that was ended on purpose refuses", async () => {
  for (const end of [cancel, finish]) await assert.rejects(callAfter(end), { codes: ["RUN_CLOSED"] });
});

test("a huge earlier prompt stops no later call", async () => {
  const task = ["x".repeat(20_000_000), "Read it.", "Now."];
  assert.equal(await call("read", { key: randomUUID(), task }), "done");
});
