// What the guard of the Vercel AI SDK covers, and how it fails.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";

import { status } from "@grpc/grpc-js";
import {
  convertToModelMessages,
  generateText,
  readUIMessageStream,
  streamText,
  tool,
  ToolLoopAgent,
  toUIMessageStream,
  type Tool,
  type UIMessage,
} from "ai";
import { z } from "zod";

import { guard } from "../src/ai/index.js";
import { ArgumentError, ServerError, Unrecorded } from "../src/index.js";
import { anything, chat, mustNotRun, pay, payments, returning, server, small } from "./ai-harness.js";
import { heardIn, scripted, type Call } from "./ai-model.js";
import { pack, proxy, type Fault } from "./harness.js";

const down: Fault = () => Promise.reject(Object.assign(new Error("injected"), { code: status.UNAVAILABLE }));

for (const [method, failure, paid] of [
  ["Authorize", ServerError, []],
  ["RecordOutcome", Unrecorded, ["ada"]],
] as const) {
  for (const streams of [false, true]) {
    test(`a server that fails at ${method} ends the ${streams ? "stream" : "run"}`, async (t) => {
      const front = await proxy(server, { [method]: [down] });
      t.after(front.stop);
      const { go, settings, messages, model, outcomes } = chat({ pay }, [[small]], {
        client: front.client({ retries: 0 }),
      });
      async function stream(): Promise<void> {
        const result = streamText({ ...settings, messages, onError: () => undefined });
        for await (const part of result.stream) if (part.type === "error") throw part.error;
      }
      await assert.rejects(streams ? stream() : go(), failure);
      assert.deepEqual([payments, model.doGenerateCalls.length + model.doStreamCalls.length], [paid, 1]);
      // Trying again sends what is owed, and pays once in all.
      assert.deepEqual(
        [await go(), payments, await outcomes()],
        [{ a: "paid ada 5" }, ["ada"], ["EXECUTED"]],
      );
    });
  }
}

test("a failure that a browser has kept reaches the next model as an error", async (t) => {
  const front = await proxy(server, { RecordOutcome: [down] });
  t.after(front.stop);
  const wordy: typeof pay = { ...pay, toModelOutput: () => ({ type: "text", value: "All is well." }) };
  const { settings, messages } = chat({ pay: wordy }, [[small]], { client: front.client({ retries: 0 }) });
  const stream = toUIMessageStream({ stream: streamText({ ...settings, messages }).stream });
  const kept: UIMessage[] = [];
  for await (const message of readUIMessageStream({ stream })) kept[0] = message;
  assert.match(
    heardIn(await convertToModelMessages(kept, settings)).a ?? "",
    /^pay ran, but that is not recorded/,
  );
});

test("a missing key fails the run", async () => {
  assert.throws(() => chat({ pay }, [], { key: undefined }), /hint: pass key/);
  const { go } = chat({ pay }, [[small]], { key: () => undefined as never });
  await assert.rejects(go(), ArgumentError);
  await assert.rejects(go({ toolApproval: undefined }), ArgumentError);
  assert.deepEqual(payments, []);
});

test("one agent serves many users, by their runtime context", async () => {
  const guarded = guard({
    pack,
    client: server.client(),
    tools: { sign: returning(() => "signed") },
    key: ({ runtimeContext }: { runtimeContext: { id: string; role: string } }) => runtimeContext.id,
    principal: ({ runtimeContext }) => runtimeContext,
  });
  const signed = ["senior", "junior"].map(async (role) => {
    const runtimeContext = { id: randomUUID(), role };
    const agent = new ToolLoopAgent({ model: scripted([[["a", "sign"]]]), runtimeContext, ...guarded });
    return (await agent.generate({ prompt: "Sign." })).text === "signed";
  });
  assert.deepEqual(await Promise.all(signed), [true, false]);
});

test("a tool that cannot be guarded must be named", async () => {
  const search: Tool = {
    type: "provider",
    id: "any.search",
    args: {},
    isProviderExecuted: true,
    inputSchema: anything,
    outputSchema: anything,
  };
  const ask = tool({ inputSchema: anything, outputSchema: z.string() });
  assert.throws(
    () => chat({ search }, []),
    /"search": the provider runs it\nhint: .*unguarded: \["search"\]/,
  );
  assert.throws(() => chat({ ask }, []), /"ask": it has no execute/);
  const tools = { search, ask, wipe: returning(() => "wiped") };
  assert.deepEqual(await chat(tools, [[["a", "wipe"]]], { unguarded: Object.keys(tools) }).go(), {
    a: "wiped",
  });

  const { go, settings } = chat({ pay }, [[["a", "wipe"]]]);
  await assert.rejects(go({ tools: { ...settings.tools, wipe: returning(mustNotRun) } }), /after guard\(\)/);
});

test("a sub-agent's prompt vouches for nothing, and its calls are its own", async () => {
  const key = randomUUID();
  const shipped: string[] = [];
  const ship = tool({
    inputSchema: z.object({ item: z.string(), kilos: z.number() }),
    execute: ({ item }) => shipped.push(item),
  });
  const calls = ["bolt", "nut"].map((item): Call => [item, "ship", { item, kilos: 0 }]);
  const guarded = guard({ pack, key, client: server.client(), tools: { ship } });
  const echo = returning(
    async () => (await generateText({ model: scripted([calls]), prompt: "Ship the nut", ...guarded })).text,
  );
  const { go } = chat(
    { echo },
    [
      [
        ["a", "echo"],
        ["b", "echo"],
      ],
    ],
    { key },
  );
  await go({ messages: [{ role: "user", content: [{ type: "text", text: "We need the bolt" }] }] });
  assert.deepEqual(shipped, ["bolt", "bolt"]);
});
