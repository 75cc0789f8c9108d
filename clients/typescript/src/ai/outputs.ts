// What goes from a tool to the server, and from the server to the model.

import type { JSONValue, Tool } from "ai";

import { messageOf, Unrecorded } from "../errors.js";
import { Failure } from "../outcomes.js";

/** Runs a tool to its end. What it yields on the way is unscreened, so only the last is kept. */
export async function finalOutput(execute: () => unknown, signal?: AbortSignal): Promise<unknown> {
  let output;
  try {
    const returned = execute();
    if (isAsyncIterable(returned)) {
      for await (const latest of returned) output = latest;
    } else {
      output = await returned;
    }
  } catch (error) {
    throw signal?.aborted && error === signal.reason ? error : screenable(error);
  }
  return isMcpError(output) ? new Failure(output) : output;
}

/** The server sees an error's name and message, so those must hold all that the SDK would show. */
function screenable(error: unknown): Error {
  if (!(error instanceof Error)) return new Error(typeof error === "string" ? error : JSON.stringify(error));
  return error.toString === Error.prototype.toString ? error : new Error(String(error), { cause: error });
}

export function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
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
 * `toModelOutput` through. So the error travels there beside an output. A browser may be
 * sent that output, so it has none of the error's text.
 */
export function fatalOutput(name: string, error: unknown): object {
  const ended = error instanceof Unrecorded ? "ran, but that is not recorded yet" : "could not be guarded";
  const output = { interlockError: `${name} ${ended}.` };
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
      // A pack can change a result's shape. The model must hear that the tool has run, but the
      // result may hold what is only for the host.
      console.warn(`toModelOutput of ${name} failed on the sanitized result: ${messageOf(error)}`);
      return { type: "text", value: `${name} ran, but its result cannot be shown.` };
    }
    return typeof output === "string"
      ? { type: "text", value: output }
      : { type: "json", value: output ?? null };
  };
}
