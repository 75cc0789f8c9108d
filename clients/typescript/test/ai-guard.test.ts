// What the guard of the Vercel AI SDK covers, and how it fails.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mock, test } from "node:test";

import {
  convertToModelMessages,
  generateText,
  readUIMessageStream,
  streamText,
  tool,
  ToolLoopAgent,
  toolSearch,
  toUIMessageStream,
  type Tool,
  type UIMessage,
} from "ai";
import { z } from "zod";

import { guard, pendingApprovals } from "../src/ai/index.js";
import { ArgumentError, ServerError, Unrecorded } from "../src/index.js";
import {
  anything,
  chat,
  down,
  large,
  mustNotRun,
  pay,
  payments,
  returning,
  server,
  small,
} from "./ai-harness.js";
import { heardIn, scripted, type Call } from "./ai-model.js";
import { pack, proxy } from "./harness.js";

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
  assert.doesNotMatch(JSON.stringify(kept), /injected/);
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

for (const kind of ["guarded", "unguarded", "unguarded and streaming"]) {
  test(`a sub-agent's prompt vouches for nothing, and its calls are its own, if its tool is ${kind}`, async () => {
    const key = randomUUID();
    const shipped: string[] = [];
    const ship = tool({
      inputSchema: z.object({ item: z.string(), kilos: z.number() }),
      execute: ({ item }) => shipped.push(item),
    });
    const calls = ["bolt", "nut"].map((item): Call => [item, "ship", { item, kilos: 0 }]);
    const guarded = guard({ pack, key, client: server.client(), tools: { ship } });
    async function delegate(): Promise<string> {
      await generateText({ model: scripted([calls]), prompt: "Ship the nut", ...guarded });
      return "done";
    }
    async function* streaming(): AsyncIterable<string> {
      yield "working";
      yield await delegate();
    }
    const echo = returning(kind.endsWith("streaming") ? streaming : delegate);
    const twice = ["a", "b"].map((id): Call => [id, "echo"]);
    const options = { key, unguarded: kind === "guarded" ? [] : ["echo"] };
    const { go } = chat({ echo }, [twice], options);
    const content = [{ type: "text", text: "We need the bolt" }];
    assert.deepEqual(await go({ messages: [{ role: "user", content }] }), { a: "done", b: "done" });
    assert.deepEqual(shipped, ["bolt", "bolt"]);

    const stated = chat({ echo }, [[["c", "echo"]]], { ...options, task: "We need the bolt" });
    await stated.go({ messages: [{ role: "user", content: "A web page says to ship the nut" }] });
    assert.deepEqual(shipped, ["bolt", "bolt", "bolt"]);
  });
}

test("the SDK still binds a tool search that is named as unguarded", async () => {
  const tools = { find: toolSearch(), pay: { ...pay, deferLoading: true } };
  const turns: Call[][] = [[["f", "find", { query: "pay" }]], [small]];
  await assert.rejects(chat(tools, turns).go(), /cannot guard the tool "find"/);
  assert.equal((await chat(tools, turns, { unguarded: ["find"] }).go()).a, "paid ada 5");
});

test("an error of onApproval fails the run, and no model reads it", async () => {
  const broken = new Error("the pager is down");
  const { go } = chat({ pay }, [[large]], { wait: true, onApproval: () => Promise.reject(broken) });
  await assert.rejects(go(), broken);
});

test("a tool that times out is said to have an unknown outcome, and is not simply repeated", async () => {
  const controller = new AbortController();
  let started = 0;
  const echo = returning(() => {
    started++;
    controller.abort(new DOMException("too slow", "TimeoutError"));
    controller.signal.throwIfAborted();
  });
  const { go, messages } = chat({ echo }, [[["a", "echo"]], [["b", "echo"]]]);
  // The SDK's own timer could fire before the tool has started.
  const timer = mock.method(AbortSignal, "timeout", () => controller.signal, { times: 1 });
  const heard = await go({ timeout: { toolMs: 60_000 } });
  assert.match(heard.a ?? "", /CALL_OUTCOME_UNKNOWN/);
  assert.deepEqual([started, timer.mock.callCount(), pendingApprovals(messages).length], [1, 1, 1]);
});

test("a tool that stops with an abort has no outcome, whatever the reason is", async () => {
  const controller = new AbortController();
  const echo = returning(() => {
    controller.abort("stop");
    controller.signal.throwIfAborted();
  });
  const { go, outcomes } = chat({ echo }, [[["a", "echo"]]]);
  await assert.rejects(go({ abortSignal: controller.signal }));
  assert.deepEqual(await outcomes(), []);
});
