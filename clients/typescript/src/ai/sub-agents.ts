// An agent that runs inside a tool has a model's text for its prompt. The SDK does not mark one.

import { AsyncLocalStorage } from "node:async_hooks";

import type { Tool, ToolExecutionOptions } from "ai";

import { isAsyncIterable } from "./outputs.js";

type Options = ToolExecutionOptions<unknown>;

/** The call within whose tool an agent runs. */
export interface Parent {
  callId: string;
  /** What the user asked of the outer agent. */
  task: () => string[];
}

export const parent = new AsyncLocalStorage<Parent>();

/** Returns a tool that has no policy, but whose sub-agents are known as such. */
export function asParent(tool: Tool, describe: (input: unknown, options: Options) => Parent): Tool {
  // A copy would not be a tool caller.
  if (!tool.execute || "experimental_toolCaller" in tool) return tool;
  const original = tool.execute.bind(tool);
  function execute(input: unknown, options: Options): unknown {
    const call = describe(input, options);
    const output: unknown = parent.run(call, original, input, options);
    return isAsyncIterable(output) ? readWithin(call, output) : output;
  }
  return { ...tool, execute };
}

/** A generator runs in the context of whoever reads it. */
function readWithin(call: Parent, outputs: AsyncIterable<unknown>): AsyncIterable<unknown> {
  const iterator = outputs[Symbol.asyncIterator]();
  const next = () => parent.run(call, () => iterator.next());
  return { [Symbol.asyncIterator]: () => ({ next, return: iterator.return?.bind(iterator) }) };
}
