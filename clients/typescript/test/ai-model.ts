// The SDK's mock model, following a script.

import { simulateReadableStream, type ModelMessage } from "ai";
import { MockLanguageModelV4 } from "ai/test";

/** A tool call's id, name and arguments. */
export type Call = [string, string, object?];

type Request = Parameters<MockLanguageModelV4["doGenerate"]>[0];

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

/** Makes the first turn of calls that its prompt lacks. With none left, it says the last that it heard. */
export function scripted(turns: Call[][]): MockLanguageModelV4 {
  function reply({ prompt }: Request) {
    const made = prompt.filter(
      (m) => m.role === "assistant" && m.content.some((p) => p.type === "tool-call"),
    );
    const calls = (turns[made.length] ?? []).map(([toolCallId, toolName, input = {}]) => ({
      type: "tool-call" as const,
      toolCallId,
      toolName,
      input: JSON.stringify(input),
    }));
    const unified = calls.length > 0 ? ("tool-calls" as const) : ("stop" as const);
    const text = Object.values(heardIn(prompt)).at(-1) ?? "Nothing.";
    return { calls, text, finishReason: { unified, raw: undefined } };
  }
  return new MockLanguageModelV4({
    doGenerate: (request) => {
      const { calls, text, finishReason } = reply(request);
      const content = calls.length > 0 ? calls : [{ type: "text" as const, text }];
      return Promise.resolve({ content, finishReason, usage, warnings: [] });
    },
    doStream: (request) => {
      const { calls, finishReason } = reply(request);
      const chunks = [...calls, { type: "finish" as const, finishReason, usage }];
      return Promise.resolve({ stream: simulateReadableStream({ chunks }) });
    },
  });
}

/** The result of each call by its id: its text, or else its JSON. */
export function heardIn(messages: ModelMessage[]): Record<string, string> {
  const heard: Record<string, string> = {};
  for (const part of messages.flatMap((message) => (message.role === "tool" ? message.content : []))) {
    if (part.type !== "tool-result") continue;
    const value = "value" in part.output ? part.output.value : part.output;
    heard[part.toolCallId] = typeof value === "string" ? value : JSON.stringify(value);
  }
  return heard;
}
