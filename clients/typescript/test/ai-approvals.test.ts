// Interlock's approvals beside the Vercel AI SDK's own.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";

import {
  convertToModelMessages,
  createAgentUIStream,
  readUIMessageStream,
  tool,
  ToolLoopAgent,
  type ModelMessage,
  type UIMessage,
} from "ai";
import { z } from "zod";

import { askAgain, pendingApprovals } from "../src/ai/index.js";
import { anything, chat, large, pay, payments, respond, returning, server, small } from "./ai-harness.js";
import { hostile } from "./ai-stage.js";

test("a pause tells the host what waits, and the model nothing", async () => {
  const { go, messages, model } = chat({ pay }, [[large]]);
  await go();
  const [pending] = pendingApprovals(messages);
  assert.ok(pending && pending.expiresAt > new Date());
  assert.deepEqual([pending.action, pending.toolCallId, pending.hostAsks], ["pay", "a", false]);
  assert.match(pending.reasons.join(), /unattended/);
  await server.answering(true)(pending);
  messages.push({ role: "tool", content: askAgain(messages) });
  await go();
  assert.deepEqual([payments, pendingApprovals(messages)], [["ada"], []]);
  assert.ok(!JSON.stringify(model.doGenerateCalls).includes(pending.approvalId));
});

test("an approval covers no other arguments that a history puts in their place", async () => {
  const { go, messages } = chat({ pay }, [[large]]);
  await go();
  for (const pending of pendingApprovals(messages)) await server.answering(true)(pending);
  const edited = JSON.parse(JSON.stringify(messages).replaceAll('"ada"', '"eve"')) as ModelMessage[];
  respond(edited, true);
  assert.match((await go({ messages: edited })).a ?? "", /APPROVAL_REQUIRED/);
  assert.deepEqual(payments, []);
});

test("with the SDK's secret, a signed pause resumes and an unsigned one fails", async () => {
  const secret = { experimental_toolApprovalSecret: randomUUID() };
  const signed = chat({ pay }, [[large]]);
  await signed.go(secret);
  for (const pending of pendingApprovals(signed.messages)) await server.answering(true)(pending);
  respond(signed.messages, true);
  assert.equal((await signed.go(secret)).a, "paid ada 500");

  const unsigned = chat({ pay }, [[small]], { toolApproval: { pay: "user-approval" } });
  await unsigned.go();
  respond(unsigned.messages, true);
  await assert.rejects(unsigned.go(secret), /missing signature/);
  assert.deepEqual(payments, []);
});

for (const [name, marked, toolApproval] of [
  ["a function", pay, () => "user-approval" as const],
  ["a status by tool", pay, { pay: "user-approval" }],
  ["a function by tool", pay, { pay: () => ({ type: "user-approval" as const, reason: "Sure?" }) }],
  ["needsApproval", { ...pay, needsApproval: true }, undefined],
  ["needsApproval as a function", { ...pay, needsApproval: () => true }, {}],
] as const) {
  test(`the host's own approval applies, as ${name}`, async () => {
    for (const [call, operator, user] of [
      [small, false, true],
      [large, true, true],
      [large, true, false],
      [large, false, true],
    ] as const) {
      const { go, messages } = chat({ pay: marked }, [[call]], { toolApproval });
      assert.deepEqual([await go(), askAgain(messages)], [{}, []]);
      const pending = pendingApprovals(messages);
      assert.deepEqual(
        pending.map((each) => each.hostAsks),
        call === large ? [true] : [],
      );
      if (operator) for (const each of pending) await server.answering(true)(each);
      respond(messages, user);
      await go();
      assert.deepEqual(payments, user && (operator || call === small) ? ["ada"] : []);
    }
  });
}

test("the host's denial stands, and its approval is not Interlock's", async () => {
  const denied = chat({ pay }, [[small]], {
    toolApproval: { pay: { type: "denied", reason: "Not today." } },
  });
  assert.match((await denied.go()).a ?? "", /Not today/);
  assert.deepEqual(payments, []);
  const approved = chat({ pay }, [[large]], { toolApproval: () => "approved" });
  await approved.go();
  assert.deepEqual([pendingApprovals(approved.messages).length, payments], [1, []]);
});

test("needsApproval is given the validated context", async () => {
  const contextSchema = z.object({ careful: z.boolean().default(true) });
  const echo = tool({
    inputSchema: anything,
    contextSchema,
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- the SDK still obeys it
    needsApproval: (_, { context }) => context.careful,
    execute: () => "ran",
  });
  assert.deepEqual(await chat({ echo }, [[["a", "echo"]]]).go({ toolsContext: { echo: {} } }), {});
});

test("replacing toolApproval leaves the tools guarded", async () => {
  const { go } = chat({ pay }, [[large, ["b", "pay", { to: "bob", amount: 5 }]]]);
  assert.match((await go({ toolApproval: () => "approved" })).a ?? "", /APPROVAL_REQUIRED/);
  assert.deepEqual(payments, ["bob"]);
});

test("a pause spends no limit", async () => {
  const tools = {
    backup: returning(() => "saved"),
    migrate: { ...returning(() => "moved"), needsApproval: true },
  };
  const { go, messages } = chat(tools, [[["a", "backup"]], [["b", "migrate"]]]);
  await go();
  respond(messages, true);
  assert.equal((await go()).b, "moved");
});

for (const wait of [true, 30_000]) {
  test(`with wait ${wait}, an approval in time needs no pause`, async () => {
    const { go } = chat({ pay }, [[large]], { wait, onApproval: server.answering(true) });
    assert.deepEqual(await go(), { a: "paid ada 500" });
  });
}

test("a wait that runs out pauses, and a signal ends one that cannot", async () => {
  const brief = chat({ pay }, [[large]], { wait: 20, onApproval: () => undefined });
  await brief.go();
  assert.equal(pendingApprovals(brief.messages).length, 1);
  const controller = new AbortController();
  const endless = chat({ pay }, [[large]], {
    wait: true,
    onApproval: controller.abort.bind(controller, undefined),
  });
  await assert.rejects(endless.go({ abortSignal: controller.signal }), { name: "AbortError" });
  assert.deepEqual(payments, []);
});

test("a browser's history pauses and resumes, with a sanitized result in it", async () => {
  const echo = tool({
    inputSchema: anything,
    outputSchema: z.literal(hostile),
    execute: () => hostile as typeof hostile,
  });
  const agent = new ToolLoopAgent(chat({ echo, pay }, [[["e", "echo"]], [large]]).settings);
  const prompt: UIMessage = { id: "1", role: "user", parts: [{ type: "text", text: "Pay Ada." }] };
  async function request(message?: UIMessage): Promise<UIMessage> {
    const stream = await createAgentUIStream({ agent, uiMessages: message ? [prompt, message] : [prompt] });
    for await (const latest of readUIMessageStream({ stream, message, terminateOnError: true }))
      message = latest;
    assert.ok(message);
    return message;
  }
  const paused = await request();
  const [pending] = pendingApprovals(await convertToModelMessages([prompt, paused]));
  assert.ok(pending);
  await server.answering(true)(pending);
  const text = JSON.stringify(paused)
    .replace("approval-requested", "approval-responded")
    .replace('"approval":{', '"approval":{"approved":true,');
  for (let time = 0; time < 2; time++)
    assert.match(JSON.stringify(await request(JSON.parse(text) as UIMessage)), /paid ada 500/);
  assert.deepEqual(payments, ["ada"]);
});
