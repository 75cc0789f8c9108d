// The cases that every client must answer alike.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { OutcomeUnknown, Paused, Refused, Withheld, type Result, type Run } from "../src/index.js";
import { Verdict } from "../src/gen/index.interlock.v1.js";
import { pack, root, Server } from "./harness.js";

interface Case {
  name: string;
  pack?: string;
  task?: string;
  principal?: object;
  key?: string;
  payload?: object;
  refused?: string;
  resumed?: boolean;
  labels?: string[];
  calls: Call[];
  stays_open?: boolean;
  fallback?: string;
  then?: Case;
}

interface Call {
  payload?: object;
  call_id?: string;
  action: string;
  arguments?: object;
  operator?: "approves" | "rejects";
  answered?: "approves" | "rejects";
  dies?: boolean;
  returns?: unknown;
  fails?: string;
  verdict?: string;
  repeated?: boolean;
  unknown?: boolean;
  codes?: string[];
  result?: unknown;
  error?: string;
  can_retry?: boolean;
  shadow_verdict?: string;
  shadow_codes?: string[];
  labels?: string[];
}

function revive(_: string, value: { $integer?: string; $bytes?: string } | null): unknown {
  if (value?.$integer) return BigInt(value.$integer);
  return value?.$bytes ? Buffer.from(value.$bytes, "hex") : value;
}

const text = readFileSync(join(root, "clients/conformance/cases.json"), "utf8");
const cases = JSON.parse(text, revive) as Case[];
const server = await Server.start();

function labels(run: Run): string[] {
  return [...run.labels].map(([name, label]) => `${name} from ${label.action || label.source}`);
}

async function check(run: Run, call: Call): Promise<void> {
  const received: unknown[] = [];
  const tool = (args: unknown): unknown => {
    received.push(args);
    if (call.fails) throw new Error(call.fails);
    return call.returns;
  };
  const options = {
    callId: call.call_id,
    wait: call.operator !== undefined,
    onApproval: server.answering(call.operator === "approves"),
  };
  const got = { verdict: "VERDICT_ALLOW", codes: [] as string[], result: null as unknown };
  let error = "";
  let retryAt: Date | undefined;
  let shadowed: Pick<Result, "shadowVerdict" | "shadowReasons"> = {};
  if (call.payload) await run.addEvidence([], { payload: call.payload });
  if (call.dies) {
    const proposal = { action: call.action, arguments: call.arguments };
    const { verdict } = await server
      .client()
      .stub.authorize({ runId: run.id, callId: call.call_id, proposal });
    assert.equal(verdict, Verdict.VERDICT_ALLOW);
    return;
  }
  if (call.unknown) {
    await assert.rejects(run.call(call.action, tool, call.arguments, options), OutcomeUnknown);
    assert.deepEqual(received, []);
    return;
  }
  try {
    const result = await run.call(call.action, tool, call.arguments, options);
    got.result = result.value;
    shadowed = result;
    assert.equal(result.repeated, call.repeated);
  } catch (thrown) {
    if (thrown instanceof assert.AssertionError) throw thrown;
    if (call.answered) {
      assert.ok(thrown instanceof Paused);
      await server.answering(call.answered === "approves")(thrown);
    }
    if (thrown instanceof Refused) {
      [got.verdict, got.codes] = [Verdict[thrown.decision.verdict], thrown.codes];
      retryAt = thrown.retryAt;
      shadowed = thrown.decision;
      for (const { message } of thrown.decision.shadowReasons) assert.ok(!thrown.message.includes(message));
    } else if (thrown instanceof Withheld) {
      got.result = thrown.message;
    } else {
      error = (thrown as Error).message;
    }
  }
  const { shadowVerdict = Verdict.VERDICT_UNSPECIFIED, shadowReasons = [] } = shadowed;
  assert.equal(Verdict[shadowVerdict], call.shadow_verdict ?? "VERDICT_UNSPECIFIED");
  assert.deepEqual(
    shadowReasons.map((reason) => reason.code),
    call.shadow_codes ?? [],
  );
  assert.equal(retryAt !== undefined && retryAt > new Date(), call.can_retry ?? false);
  assert.deepEqual(got, { verdict: call.verdict, codes: call.codes ?? [], result: call.result ?? null });
  assert.deepEqual(received, call.verdict === "VERDICT_ALLOW" && !call.repeated ? [call.arguments] : []);
  assert.ok(call.error ? error.endsWith(call.error) : !error, error);
  assert.deepEqual(labels(run), call.labels ?? []);
}

async function play({ task, principal, key, payload, ...want }: Case): Promise<void> {
  const options = { pack: want.pack ?? pack, task, principal, key, payload, onFallback: () => undefined };
  const run = await server.client().run(options, async (run) => {
    assert.deepEqual(labels(run), want.labels ?? []);
    for (const call of want.calls) await check(run, call);
    // The end of this function finishes a run with no key, and must not finish any other.
    if (key && !want.stays_open) await run.finish();
    return run;
  });
  assert.equal(run.resumed, want.resumed ?? false);
  assert.equal(run.fallback?.action, want.fallback);
}

for (const first of cases) {
  test(first.name, async () => {
    for (let next: Case | undefined = first; next; next = next.then) {
      if (next.refused) await assert.rejects(play(next), { code: next.refused });
      else await play(next);
    }
  });
}
