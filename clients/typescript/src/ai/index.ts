/**
 * Guard the tools of an agent that is built with the Vercel AI SDK, the package `ai`.
 *
 * @packageDocumentation
 */

import type { ToolApprovalConfiguration, ToolApprovalStatus, ToolSet } from "ai";

import type { AdapterOptions } from "../adapter.js";
import { Guard, type Settings } from "./guard.js";
import type { CallContext } from "./history.js";
import type { Question } from "./host-approval.js";

export type { CallContext } from "./history.js";
export { askAgain, pendingApprovals, type PendingApproval } from "./pending.js";

export interface GuardOptions<TOOLS extends ToolSet, RUNTIME_CONTEXT = unknown> extends AdapterOptions<
  CallContext<RUNTIME_CONTEXT>
> {
  /** Each is the action of the same name in the pack. */
  tools: TOOLS;
  /** Your own approvals, as the SDK takes them. They apply beside Interlock's. */
  toolApproval?: ToolApprovalConfiguration<NoInfer<TOOLS>, RUNTIME_CONTEXT>;
  /** The tools that run with no policy, such as those that the provider or a browser runs. */
  unguarded?: readonly string[];
}

/** Settings for `ToolLoopAgent`, `generateText` or `streamText`. */
export interface Guarded<TOOLS extends ToolSet> {
  tools: TOOLS;
  toolApproval: (question: object) => Promise<ToolApprovalStatus>;
}

/**
 * Returns the settings that put each tool call to an Interlock server.
 *
 * @example
 * new ToolLoopAgent({ model, ...guard({ pack: "billing", key: chatId, tools }) });
 */
export function guard<TOOLS extends ToolSet, RUNTIME_CONTEXT = unknown>(
  options: GuardOptions<TOOLS, RUNTIME_CONTEXT>,
): Guarded<TOOLS> {
  const guard = new Guard(options as Settings);
  const tools = Object.entries(options.tools).map(([name, tool]) => [name, guard.wrap(name, tool)]);
  return {
    tools: Object.fromEntries(tools) as TOOLS,
    toolApproval: (question) => guard.approve(question as Question),
  };
}
