// A pause as the host sees it. It is all in the request's `reason`, which the SDK keeps in its
// messages and shows to a user, and never sends to a model.

import type { ModelMessage, ToolApprovalResponse } from "ai";

import type { Paused } from "../errors.js";
import { partsOf } from "./history.js";

/** A call that waits for an operator. */
export interface PendingApproval {
  /** What an operator approves or rejects. */
  approvalId: string;
  action: string;
  /** Why the pack asks, one to a line. */
  reasons: string[];
  /** The call must be approved and resumed by then. */
  expiresAt: Date;
  toolCallId: string;
  /** The SDK's own `approvalId`, which a `tool-approval-response` names. */
  requestId: string;
  /** Whether your `toolApproval`, or the tool's `needsApproval`, asks about this call too. */
  hostAsks: boolean;
}

const hostAsks = "The application asks for approval too.";

/** `hostReason` is undefined unless the host asks too. */
export function reasonFor(paused: Paused, hostReason: string | undefined): string {
  return [
    `Interlock approval ${paused.approvalId} is open until ${paused.expiresAt.toISOString()}`,
    ...(hostReason === undefined ? [] : [`${hostAsks} ${hostReason.replaceAll("\n", " ")}`.trim()]),
    ...paused.decision.reasons.map((reason) => `- ${reason.message.replaceAll("\n", " ")}`),
  ].join("\n");
}

/** Returns the calls that Interlock paused, and that the messages hold no response to. */
export function pendingApprovals(messages: ModelMessage[]): PendingApproval[] {
  const actions = new Map<string, string>();
  const pending = new Map<string, PendingApproval>();
  for (const part of messages.flatMap(partsOf)) {
    if (part.type === "tool-call") actions.set(part.toolCallId, part.toolName);
    if (part.type === "tool-approval-response") pending.delete(part.approvalId);
    if (part.type !== "tool-approval-request") continue;
    const [headline = "", ...lines] = part.reason?.split("\n") ?? [];
    const [, approvalId, until] = /^Interlock approval (\S+) is open until (\S+)$/.exec(headline) ?? [];
    if (!approvalId || !until) continue;
    pending.set(part.approvalId, {
      approvalId,
      action: actions.get(part.toolCallId) ?? "",
      reasons: lines.filter((line) => line.startsWith("- ")).map((line) => line.slice(2)),
      expiresAt: new Date(until),
      toolCallId: part.toolCallId,
      requestId: part.approvalId,
      hostAsks: lines.some((line) => line.startsWith(hostAsks)),
    });
  }
  return [...pending.values()];
}

/**
 * Returns the responses that make the SDK ask Interlock again. They approve nothing.
 *
 * A call that the host asks about too is left out, for the SDK would take this as its user's yes.
 */
export function askAgain(messages: ModelMessage[]): ToolApprovalResponse[] {
  return pendingApprovals(messages)
    .filter((pending) => !pending.hostAsks)
    .map((pending) => ({ type: "tool-approval-response", approvalId: pending.requestId, approved: true }));
}
