// The pauses that a conversation holds, as the host sees them.

import type { ModelMessage, ToolApprovalResponse } from "ai";

import { partsOf } from "./history.js";
import { readReason } from "./reason.js";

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

/**
 * Returns the calls that Interlock paused, but for those that have a result or that a user declined.
 *
 * A response that approves settles nothing, since the generation that had it may have failed.
 */
export function pendingApprovals(messages: ModelMessage[]): PendingApproval[] {
  const actions = new Map<string, string>();
  let pending: PendingApproval[] = [];
  for (const part of messages.flatMap(partsOf)) {
    if (part.type === "tool-call") {
      actions.set(part.toolCallId, part.toolName);
    } else if (part.type === "tool-result") {
      pending = pending.filter((each) => each.toolCallId !== part.toolCallId);
    } else if (part.type === "tool-approval-response" && !part.approved) {
      pending = pending.filter((each) => each.requestId !== part.approvalId);
    } else if (part.type === "tool-approval-request") {
      const pause = readReason(part.reason)?.pause;
      const { toolCallId, approvalId: requestId } = part;
      if (pause) pending.push({ ...pause, action: actions.get(toolCallId) ?? "", toolCallId, requestId });
    }
  }
  return pending;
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
