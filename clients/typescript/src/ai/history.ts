// What a conversation's messages say of a tool call. The SDK keeps no other state.

import { createHash } from "node:crypto";

import type { ModelMessage } from "ai";

import { readReason } from "./reason.js";

/** What the SDK knows of a tool call. The options that are functions are given it. */
export interface CallContext<RUNTIME_CONTEXT = unknown> {
  toolName: string;
  toolCallId: string;
  input: unknown;
  messages: ModelMessage[];
  /** The generation's. It is undefined if the guard's `toolApproval` has been replaced. */
  runtimeContext: RUNTIME_CONTEXT;
}

export type Part = Exclude<ModelMessage["content"], string>[number];

export function partsOf({ content }: ModelMessage): Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** The text of each of the user's messages, the oldest first. */
export function promptsOf(messages: ModelMessage[]): string[] {
  return messages
    .filter((message) => message.role === "user")
    .map((message) =>
      partsOf(message)
        .flatMap((part) => (part.type === "text" ? [part.text] : []))
        .join("\n"),
    )
    .filter((text) => text !== "");
}

/** Whether the call is in the messages already, and so is being resumed. */
export function isResumed(call: CallContext): boolean {
  return messagesBefore(call).length < call.messages.length;
}

/** Names a call for the server, alike when it is first made and whenever it is resumed. */
export function callIdOf(call: CallContext, parentId?: string): string {
  return `${call.toolCallId}:${digestOf(call, parentId)}`;
}

/**
 * Tells a call from others with its id, for some providers give the same ids in each turn.
 *
 * It stands for what led to the call, but for results and the model's text, which change on their
 * way through a browser. A host may trim or edit the rest too, so a paused call goes by its request.
 */
export function digestOf(call: CallContext, parentId = ""): string {
  const before = messagesBefore(call);
  const request = call.messages
    .slice(before.length)
    .flatMap(partsOf)
    .filter((part) => part.type === "tool-approval-request")
    .find((part) => part.toolCallId === call.toolCallId);
  // An automatic approval made no pause, so its call may have run before it had a request.
  if (request && !request.isAutomatic) return readReason(request.reason)?.digest ?? request.approvalId;

  const earlierCalls = before
    .flatMap(partsOf)
    .flatMap((part) => (part.type === "tool-call" ? [part.toolCallId] : []));
  const text = JSON.stringify(
    [parentId, promptsOf(before), earlierCalls, call.toolName, call.input],
    canonical,
  );
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** An earlier call with the same id has its result, and a call that is being resumed has none. */
function messagesBefore({ messages, toolCallId }: CallContext): ModelMessage[] {
  const latest = (type: "tool-call" | "tool-result"): number =>
    messages.findLastIndex((message) =>
      partsOf(message).some((part) => part.type === type && part.toolCallId === toolCallId),
    );
  const made = latest("tool-call");
  return made > latest("tool-result") ? messages.slice(0, made) : messages;
}

/** A database may store an object's keys in another order. */
function canonical(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
