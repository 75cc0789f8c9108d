// What goes from a tool to the server, and from the server to the model.

import type { JSONValue, Tool } from "ai";

import { messageOf } from "../errors.js";
import { Failure } from "../outcomes.js";

/** Runs a tool to its end. What it yields on the way is unscreened, so only the last is kept. */
export async function finalOutput(execute: () => unknown): Promise<unknown> {
  let output;
  try {
    const returned = execute();
    if (isAsyncIterable(returned)) {
      for await (const latest of returned) output = latest;
    } else {
      output = await returned;
    }
  } catch (error) {
    throw screenable(error);
  }
  return isMcpError(output) ? new Failure(output) : output;
}

/** The server sees an error's name and message, so those must hold all that the SDK would show. */
function screenable(error: unknown): Error {
  if (!(error instanceof Error)) return new Error(typeof error === "string" ? error : JSON.stringify(error));
  return error.toString === Error.prototype.toString ? error : new Error(String(error), { cause: error });
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}

function isMcpError(output: unknown): boolean {
  const { isError, content } = (output ?? {}) as { isError?: unknown; content?: unknown };
  return isError === true && Array.isArray(content);
}

const fatalErrors = new WeakMap<object, unknown>();

/**
 * Returns an output that ends the generation with the error.
 *
 * The SDK makes text for the model of whatever `execute` throws, but lets an error of
 * `toModelOutput` through. So the error travels there beside an output.
 */
export function fatalOutput(error: unknown): object {
  const output = { interlockError: messageOf(error) };
  fatalErrors.set(output, error);
  return output;
}

/** Returns the `toModelOutput` of a guarded tool. */
export function modelOutputOf(name: string, tool: Tool): NonNullable<Tool["toModelOutput"]> {
  return async (options) => {
    const output = options.output as JSONValue | undefined;
    if (fatalErrors.has(output as object)) throw fatalErrors.get(output as object);
    // A browser may have kept such an output, and sent it back.
    const { interlockError } = (output ?? {}) as { interlockError?: unknown };
    if (typeof interlockError === "string") return { type: "error-text", value: interlockError };
    try {
      if (tool.toModelOutput) return await tool.toModelOutput(options);
    } catch (error) {
      // A pack can change a result's shape. The tool has run, and the model must hear of that.
      console.warn(`toModelOutput of ${name} failed on the sanitized result: ${messageOf(error)}`);
    }
    return typeof output === "string"
      ? { type: "text", value: output }
      : { type: "json", value: output ?? null };
  };
}
