// JavaScript values as the API's JSON values.
//
// An argument is exact or it is an error, because the server must judge what the
// tool will get. A result is only read, so it takes the nearest form that JSON has.

import { ArgumentError, messageOf } from "./errors.js";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

// The generated code parses 100 nested messages, and an object takes three.
const maxDepth = 30;

/** Returns a private copy of the arguments for the tool, and the same for the server. */
export function freeze<A>(action: string, args: A): { copy: A; sent: Record<string, Json> } {
  try {
    if (args !== undefined && !isPlain(args)) throw new Error("they are not one plain object");
    const copy = copyOf(args, -1) as A;
    return { copy, sent: JSON.parse(exactText(copy ?? {})) as Record<string, Json> };
  } catch (cause) {
    throw new ArgumentError(
      `${action} did not run: its arguments cannot be sent as JSON: ${messageOf(cause)}\n` +
        "hint: pass one object of plain data, and what the host supplies as a further parameter",
      { cause },
    );
  }
}

/** Returns a principal for the server. Rules read it, so it is exact, as an argument is. */
export function principalOf(principal: object | undefined): Record<string, Json> | undefined {
  return objectOf("principal", principal, (value) => JSON.parse(exactText(copyOf(value, -1))) as Json);
}

/** Returns a payload for the server, in the nearest form that JSON has. */
export function payloadOf(payload: object | undefined): Record<string, Json> | undefined {
  return objectOf("payload", payload, nearest);
}

function objectOf(
  name: string,
  value: unknown,
  convert: (value: unknown) => Json,
): Record<string, Json> | undefined {
  if (value === undefined) return undefined;
  try {
    const converted = convert(value);
    if (!isPlain(converted)) throw new Error("it is not an object");
    return converted;
  } catch (cause) {
    throw new ArgumentError(
      `the ${name} cannot be sent as JSON: ${messageOf(cause)}\nhint: pass an object of plain data; parse JSON text first`,
      { cause },
    );
  }
}

/** The server refuses a number that may have been rounded, and says why. */
function exactText(copy: unknown): string {
  return JSON.stringify(copy, (_, value: unknown) =>
    typeof value === "bigint"
      ? Math.max(-Number.MAX_VALUE, Math.min(Number(value), Number.MAX_VALUE))
      : value,
  );
}

function copyOf(value: unknown, depth: number): unknown {
  checkDepth(depth);
  if (value === undefined || value === null || typeof value === "boolean" || typeof value === "bigint")
    return value;
  if (typeof value === "number" && Number.isFinite(value)) return value;
  if (typeof value === "string") {
    if (!value.isWellFormed()) throw new Error("a lone surrogate is not Unicode text");
    return value;
  }
  if (value instanceof Date) return new Date(value.toISOString());
  if (value instanceof URL) return new URL(value);
  if (Array.isArray(value)) return Array.from(value, (item) => copyOf(item, depth + 1));
  if (!isPlain(value)) throw new Error(`JSON has no exact form for ${kindOf(value)}`);
  if (Object.hasOwn(value, "__proto__")) throw new Error("a key is __proto__");
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [copyOf(key, depth) as string, copyOf(item, depth + 1)]),
  );
}

/** Returns the nearest JSON form of a result or an event, or throws if there is none. */
export function nearest(value: unknown, depth = 0): Json {
  checkDepth(depth);
  if (value === undefined || value === null) return null;
  if (typeof value === "boolean") return value;
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== "object") throw new Error(`JSON has no form for ${kindOf(value)}`);
  if (value instanceof Uint8Array || value instanceof ArrayBuffer) return new TextDecoder().decode(value);
  if (value instanceof Error) return nearest(String(value));
  if (hasToJson(value)) return nearest(value.toJSON(), depth + 1);
  if (Array.isArray(value) || value instanceof Set)
    return Array.from(value, (item) => nearest(item, depth + 1));

  // A promise, a stream or a Response has no entries, and must not pass for an empty result.
  if (!(value instanceof Map) && kindOf(value) !== "Object")
    throw new Error(`JSON has no form for ${kindOf(value)}`);
  const entries = (value instanceof Map ? [...(value as Map<unknown, unknown>)] : Object.entries(value))
    .filter(([key, item]) => item !== undefined && key !== "__proto__")
    .map(([key, item]) => [String(key).toWellFormed(), nearest(item, depth + 1)] as const);
  const object = Object.fromEntries(entries);
  if (Object.keys(object).length < entries.length) throw new Error("two of its keys are the same as text");
  return object;
}

function checkDepth(depth: number): void {
  if (depth > maxDepth) throw new Error(`a value is nested more than ${maxDepth} deep, or holds itself`);
}

function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function hasToJson(value: object): value is { toJSON(): unknown } {
  return "toJSON" in value && typeof value.toJSON === "function";
}

function kindOf(value: unknown): string {
  return typeof value === "number"
    ? String(value)
    : Object.prototype.toString.call(value).slice("[object ".length, -1);
}
