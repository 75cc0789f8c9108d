// A guarded agent in this process, for the tests of what is particular to the Vercel AI SDK.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { status } from "@grpc/grpc-js";
import { generateText, isStepCount, tool, type ModelMessage, type Tool, type ToolSet } from "ai";
import { z } from "zod";

import { guard, type GuardOptions } from "../src/ai/index.js";
import { heardIn, scripted, type Call } from "./ai-model.js";
import { pack, Server, type Fault } from "./harness.js";

export const server = await Server.start();
export const mustNotRun = (): never => assert.fail("it ran");
export const down: Fault = () =>
  Promise.reject(Object.assign(new Error("injected"), { code: status.UNAVAILABLE }));
export const anything = z.looseObject({});

export const payments: string[] = [];
export const pay = tool({
  inputSchema: z.object({ to: z.string(), amount: z.number() }),
  execute: ({ to, amount }) => {
    payments.push(to);
    return `paid ${to} ${amount}`;
  },
});

export const small: Call = ["a", "pay", { to: "ada", amount: 5 }];
export const large: Call = ["a", "pay", { to: "ada", amount: 500 }];
export const returning = (execute: () => unknown): Tool => tool({ inputSchema: anything, execute });

/** One conversation, under a key of its own. */
export function chat(tools: ToolSet, turns: Call[][], options: Partial<GuardOptions<ToolSet>> = {}) {
  payments.length = 0;
  const key = randomUUID();
  const model = scripted(turns);
  const guarded = guard({ pack, key, client: server.client(), tools, ...options });
  const settings = { model, stopWhen: isStepCount(9), ...guarded };
  const messages: ModelMessage[] = [{ role: "user", content: "Do it." }];

  /** Runs the agent, and returns what the conversation holds of each call. */
  async function go(overrides: object = {}): Promise<Record<string, string>> {
    messages.push(...(await generateText({ ...settings, messages, ...overrides })).responseMessages);
    return heardIn(messages);
  }
  async function outcomes(): Promise<string[]> {
    return server.outcomes((await server.client().start({ pack: options.pack ?? pack, key })).id);
  }
  return { key, model, settings, messages, go, outcomes };
}

/** Answers the SDK's latest request, as the application's user. */
export function respond(messages: ModelMessage[], approved: boolean): void {
  const parts = messages.flatMap((m) =>
    m.role === "assistant" && Array.isArray(m.content) ? m.content : [],
  );
  const request = parts.findLast((part) => part.type === "tool-approval-request");
  assert.ok(request);
  messages.push({
    role: "tool",
    content: [{ type: "tool-approval-response", approvalId: request.approvalId, approved }],
  });
}
