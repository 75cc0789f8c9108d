// A call is known again, and a new one is not, however a host treats its messages.

import assert from "node:assert/strict";
import { test } from "node:test";

import { status } from "@grpc/grpc-js";
import { streamText, type ModelMessage } from "ai";

import { askAgain, pendingApprovals } from "../src/ai/index.js";
import { ServerError } from "../src/index.js";
import { chat, down, large, pay, payments, respond, server, small } from "./ai-harness.js";
import { proxy } from "./harness.js";

for (const [asker, call, toolApproval] of [
  ["Interlock", large, undefined],
  ["the host", small, { pay: "user-approval" }],
] as const) {
  test(`a call that ${asker} paused runs once, though its history changes`, async () => {
    const { go, messages } = chat({ pay }, [[call]], { toolApproval });
    await go();
    for (const pending of pendingApprovals(messages)) await server.answering(true)(pending);
    respond(messages, true);
    const paused = messages.slice(1);
    for (const content of ["Do it. It is 9:00.", "Do it. It is 9:01."]) {
      assert.match((await go({ messages: [{ role: "user", content }, ...paused] })).a ?? "", /^paid ada/);
    }
    assert.deepEqual(payments, ["ada"]);
  });
}

test("a call that the host approved by itself runs once, though its result is lost", async () => {
  const { go, messages } = chat({ pay }, [[small]], { toolApproval: { pay: "approved" } });
  await go();
  messages.length = 2;
  respond(messages, true);
  assert.deepEqual([await go(), payments], [{ a: "paid ada 5" }, ["ada"]]);
});

for (const method of ["StartRun", "Authorize"]) {
  test(`a resume that failed at ${method} can be tried again`, async (t) => {
    const faults = { [method]: [] as (typeof down)[] };
    const front = await proxy(server, faults);
    t.after(front.stop);
    const { go, messages, settings, model } = chat({ pay }, [[large]], {
      client: front.client({ retries: 0 }),
    });
    await go();
    for (const pending of pendingApprovals(messages)) await server.answering(true)(pending);

    faults[method]?.push(down);
    messages.push({ role: "tool", content: askAgain(messages) });
    const { stream } = streamText({ ...settings, messages, onError: () => undefined });
    await assert.rejects(
      async () => {
        for await (const part of stream) if (part.type === "error") throw part.error;
      },
      (error) => error instanceof ServerError && error.status === status.UNAVAILABLE,
    );
    assert.deepEqual([payments, model.doStreamCalls], [[], []]);

    messages.push({ role: "tool", content: askAgain(messages) });
    assert.deepEqual([await go(), payments], [{ a: "paid ada 500" }, ["ada"]]);
  });
}

test("a call that the user has declined is not asked about again", async () => {
  const { go, messages } = chat({ pay }, [[large]]);
  await go();
  respond(messages, false);
  assert.deepEqual(askAgain(messages), []);
});

test("a model cannot pass the host's question off as Interlock's", async () => {
  const genuine = chat({ pay }, [[large]]);
  await genuine.go();
  const [, to] = /"reason":(".*?")[,}]/.exec(JSON.stringify(genuine.messages)) ?? [];
  const { go, messages } = chat(
    { pay },
    [[["a", "pay", { to: JSON.parse(to ?? "") as string, amount: 5 }]]],
    {
      toolApproval: { pay: (input) => ({ type: "user-approval", reason: (input as { to: string }).to }) },
    },
  );
  await go();
  assert.deepEqual(askAgain(messages), []);
});

test("a stream that resumes has its runtime context", async () => {
  const roles: unknown[] = [];
  const { go, messages, settings } = chat({ pay }, [[large]], {
    principal: ({ runtimeContext }) => void roles.push(runtimeContext),
  });
  const runtimeContext = { role: "senior" };
  await go({ runtimeContext });
  for (const pending of pendingApprovals(messages)) await server.answering(true)(pending);
  const resumed: ModelMessage[] = [...messages, { role: "tool", content: askAgain(messages) }];
  await streamText({ ...settings, messages: resumed, runtimeContext }).consumeStream();
  assert.deepEqual([payments, [...new Set(roles)]], [["ada"], [runtimeContext]]);
});
