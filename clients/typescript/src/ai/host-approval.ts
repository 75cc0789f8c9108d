// The host's own approvals. Given a `toolApproval` function, the SDK consults nothing else.

import {
  asSchema,
  type GenericToolApprovalFunction,
  type SingleToolApprovalFunction,
  type Tool,
  type ToolApprovalConfiguration,
  type ToolApprovalStatus,
  type ToolSet,
} from "ai";

import { readReason } from "./reason.js";

export type HostApproval = ToolApprovalConfiguration<ToolSet, unknown>;
export type Question = Parameters<GenericToolApprovalFunction<ToolSet, Record<string, unknown>, unknown>>[0];
export type Status = Exclude<ToolApprovalStatus, string | undefined>;
type ByTool = Record<string, ToolApprovalStatus | SingleToolApprovalFunction<unknown, unknown, unknown>>;

/** Returns what the SDK would have answered without the guard. */
export async function hostStatus(approval: HostApproval | undefined, question: Question): Promise<Status> {
  const status =
    typeof approval === "function"
      ? await approval(question)
      : await byTool((approval ?? {}) as ByTool, question);
  if (typeof status !== "object") return { type: status ?? "not-applicable" };
  // A reason may quote a model. If it passed for Interlock's, `askAgain` would answer for the user.
  const imitates = status.type === "user-approval" && readReason(status.reason);
  return imitates ? { ...status, reason: JSON.stringify(status.reason) } : status;
}

async function byTool(
  approvals: ByTool,
  { toolCall, tools, toolsContext, messages, runtimeContext }: Question,
): Promise<ToolApprovalStatus> {
  const { toolName, toolCallId } = toolCall;
  const input: unknown = toolCall.input;
  const tool = own<Tool>(tools, toolName);
  const validContext = (): Promise<unknown> => contextOf(tool, own(toolsContext, toolName));

  const approval = own(approvals, toolName);
  if (typeof approval === "function") {
    return approval(input, { toolCallId, messages, runtimeContext, toolContext: await validContext() });
  }
  if (approval) return approval;

  // eslint-disable-next-line @typescript-eslint/no-deprecated -- the SDK still obeys it
  const needsApproval = tool?.needsApproval;
  const asks =
    typeof needsApproval === "function"
      ? await needsApproval(input, { toolCallId, messages, context: await validContext() })
      : needsApproval;
  return asks ? "user-approval" : undefined;
}

async function contextOf(tool: Tool | undefined, given: unknown): Promise<unknown> {
  const checked = tool?.contextSchema && (await asSchema(tool.contextSchema).validate?.(given));
  if (!checked) return given;
  if (!checked.success) throw checked.error;
  return checked.value;
}

/** A model chooses the name, which may be that of an inherited property. */
export function own<T>(record: Record<string, T> | undefined, name: string): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}
