// What every adapter must do, as clients/python/tests/test_frameworks.py has it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { ServerError } from "../src/index.js";
import type { Call } from "./ai-model.js";
import { effects, quarantined, step, type Report, type Stage } from "./ai-stage.js";
import { root, scratch, Server } from "./harness.js";

const server = await Server.start();
const pay = (id: string, to: string, amount: number): Call => [id, "pay", { to, amount }];
const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

async function answer({ waiting }: Report, approve = true, on = server): Promise<void> {
  assert.notEqual(waiting.length, 0);
  for (const approvalId of waiting) await on.answering(approve)({ approvalId });
}

/** Takes a step in a process of its own. There is no report if it died on the way. */
async function stepUntilKilled(stage: Stage, ...prompt: string[]): Promise<Report | undefined> {
  const child = spawn(process.execPath, [beside("ai-stage.js"), JSON.stringify(stage), ...prompt], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  let report;
  for await (const line of createInterface(child.stdout)) {
    report = JSON.parse(line) as Report;
    child.kill("SIGKILL");
  }
  assert.deepEqual(await exited, [null, "SIGKILL"]);
  return report;
}

/** Tests an agent that generates, and one that streams. */
function scenario(name: string, turns: Call[][], play: (stage: Stage) => Promise<void>): void {
  for (const streams of [false, true]) {
    test(streams ? `${name}, in a stream` : name, () => {
      const folder = mkdtempSync(join(scratch, "stage-"));
      return play({ address: server.address, folder, key: randomUUID(), streams, turns: [...turns] });
    });
  }
}

scenario(
  "allow and deny",
  [[pay("a", "ada", 5)], [pay("b", "bob", 5000)], [["c", "wipe"]], [["d", "echo"]]],
  async (stage) => {
    const { waiting, heard } = await step(stage, "Pay Ada.");
    assert.deepEqual([waiting, effects(stage)], [[], ["paid ada 5", "read"]]);
    assert.deepEqual([heard.a, heard.d], ["paid ada 5", quarantined]);
    assert.match(heard.b ?? "", /pay at most 1000/);
    assert.match(heard.c ?? "", /ACTION_UNKNOWN/);
  },
);

scenario("a default is judged", [[["a", "pay", { to: "ada" }]]], async (stage) => {
  const report = await step(stage, "Pay Ada.");
  assert.deepEqual(effects(stage), []);
  await answer(report);
  assert.deepEqual((await step(stage)).heard, { a: "paid ada 1000" });
});

for (const [role, done] of Object.entries({ senior: ["signed"], junior: [] })) {
  scenario(`the principal is passed, as a ${role}`, [[["a", "sign"]]], async (stage) => {
    await step({ ...stage, principal: { id: "ann", role } }, "Sign it.");
    assert.deepEqual(effects(stage), done);
  });
}

scenario("each prompt is part of the task", [], async (stage) => {
  const ship = (item: string): Call[] => [[item, "ship", { item, kilos: 0 }]];
  await step(stage, "We need the bolt");
  stage.turns.push(ship("bolt"), ship("nut"));
  assert.match((await step(stage, "Go ahead")).heard.nut ?? "", /ORIGIN_NOT_ALLOWED/);
  stage.turns.push(ship("screw"));
  await step(stage, "And the screw");
  assert.deepEqual(effects(stage), ["shipped bolt", "shipped screw"]);
});

const parallel = [pay("a", "ada", 5), pay("b", "bob", 500), pay("c", "eve", 5000), pay("d", "dan", 600)];
scenario("parallel calls outlive a killed process", [parallel], async (stage) => {
  const report = await stepUntilKilled(stage, "Pay them.");
  assert.ok(report);
  assert.deepEqual([report.waiting.length, effects(stage)], [2, ["paid ada 5"]]);
  await answer(report);
  const { waiting, heard } = await step(stage);
  assert.deepEqual([waiting, effects(stage)], [[], ["paid ada 5", "paid bob 500", "paid dan 600"]]);
  assert.deepEqual([heard.a, heard.b, heard.d], effects(stage));
  assert.match(heard.c ?? "", /pay at most 1000/);
});

scenario("a step that is resumed twice runs once", [[pay("a", "ada", 500)]], async (stage) => {
  await answer(await step(stage, "Pay Ada."));
  const file = join(stage.folder, "messages.json");
  const saved = readFileSync(file);
  for (let time = 0; time < 2; time++) {
    writeFileSync(file, saved);
    assert.deepEqual(await step(stage), { waiting: [], heard: { a: "paid ada 500" } });
  }
  assert.deepEqual(effects(stage), ["paid ada 500"]);
});

scenario(
  "an unknown outcome is not repeated",
  [[pay("a", "crash", 500)], [pay("b", "crash", 500)]],
  async (stage) => {
    await answer(await step(stage, "Pay."));
    assert.equal(await stepUntilKilled(stage), undefined);
    const { waiting, heard } = await step(stage);
    assert.match(heard.a ?? "", /CALL_OUTCOME_UNKNOWN/);
    assert.deepEqual([waiting.length, effects(stage)], [1, ["paid crash 500"]]);
  },
);

scenario("the SDK's approval is not Interlock's", [[pay("a", "ada", 500)]], async (stage) => {
  const first = await step(stage, "Pay Ada.");
  stage.turns.push([pay("b", "ada", 500)]);
  const { waiting, heard } = await step(stage);
  assert.match(heard.a ?? "", /APPROVAL_REQUIRED/);
  assert.deepEqual([waiting, effects(stage)], [first.waiting, []]);
  await answer(first);
  assert.equal((await step(stage)).heard.b, "paid ada 500");
});

scenario("a rejection reaches the model", [[pay("a", "ada", 500)]], async (stage) => {
  await answer(await step(stage, "Pay Ada."), false);
  const { waiting, heard } = await step(stage);
  assert.deepEqual([waiting, effects(stage)], [[], []]);
  assert.match(heard.a ?? "", /APPROVAL_REJECTED/);
});

const sameIds = [5, 5, 500, 500, 5].map((amount) => [pay("call_0", "ada", amount)]);
scenario("an id that each turn repeats names a new call", sameIds, async (stage) => {
  await answer(await step(stage, "Pay Ada."));
  await answer(await step(stage));
  await step(stage);
  assert.deepEqual(
    effects(stage),
    [5, 5, 5, 500, 500].map((amount) => `paid ada ${amount}`),
  );
});

for (const amount of [5, 500]) {
  scenario(
    `with the server down, a payment of ${amount} fails the run`,
    [[pay("a", "ada", amount)]],
    async (stage) => {
      const stopped = await Server.start();
      stage.address = stopped.address;
      if (amount > 100) await answer(await step(stage, "Pay Ada."), true, stopped);
      await stopped.stop();
      await assert.rejects(step(stage, amount > 100 ? undefined : "Pay Ada."), ServerError);
      assert.deepEqual(effects(stage), []);
    },
  );
}

test("the example pauses, and its second start resumes", async () => {
  const billing = await Server.start(["--packs", join(root, "clients/python/examples/billing")]);
  const command = ["--import", beside("ai-provider.js"), beside("../examples/vercel-ai.js"), "scripted"];
  const cwd = mkdtempSync(join(scratch, "example-"));
  const env = { ...process.env, INTERLOCK_SERVER: billing.address };
  const start = (): string => execFileSync(process.execPath, command, { cwd, env, encoding: "utf8" });
  const [, approvalId = ""] = /^interlock approvals approve (\S+)\n/.exec(start()) ?? [];
  await billing.answering(true)({ approvalId });
  assert.equal(start(), "refunded 500 on A-17\n");
});
