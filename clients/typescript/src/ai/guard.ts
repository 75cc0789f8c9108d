// A tool's `execute` enforces. `toolApproval` only pauses, so nothing is lost if it is replaced.

import { AsyncLocalStorage } from "node:async_hooks";

import type { ModelMessage, Tool, ToolExecutionOptions } from "ai";

import { Adapter, type AdapterOptions } from "../adapter.js";
import { ArgumentError, ServerError, Unrecorded, Withheld, type Paused } from "../errors.js";
import { callIdOf, isResumed, promptsOf, type CallContext } from "./history.js";
import { hostStatus, own, type HostApproval, type Question, type Status } from "./host-approval.js";
import { fatalOutput, finalOutput, modelOutputOf } from "./outputs.js";
import { reasonFor } from "./pending.js";

export interface Settings extends AdapterOptions<CallContext> {
  toolApproval?: HostApproval;
  unguarded?: readonly string[];
}

/** The id of the guarded call within whose tool an agent runs, if it is a sub-agent. */
const parent = new AsyncLocalStorage<string>();

export class Guard {
  readonly #adapter: Adapter<CallContext>;
  /** The action of each `execute` that this has made. */
  readonly #actions = new Map<unknown, string>();
  /** `execute` is not given the runtime context, but has the same array of messages as `toolApproval`. */
  readonly #runtimeContexts = new WeakMap<ModelMessage[], unknown>();

  constructor(private readonly settings: Settings) {
    this.#adapter = new Adapter(settings);
  }

  wrap(toolName: string, tool: Tool): Tool {
    if (this.settings.unguarded?.includes(toolName)) return tool;
    if (tool.isProviderExecuted) throw unguardable(toolName, "the provider runs it");
    if (!tool.execute) throw unguardable(toolName, "it has no execute");
    if ("experimental_toolCaller" in tool) throw unguardable(toolName, "the SDK replaces its execute");
    const original = tool.execute.bind(tool);

    const execute = (input: unknown, options: ToolExecutionOptions<unknown>): Promise<unknown> => {
      const { toolCallId, messages, abortSignal } = options;
      const runtimeContext = this.#runtimeContexts.get(messages);
      const call = { toolName, toolCallId, input, messages, runtimeContext };
      return this.#execute(call, (judged) => original(judged, options), abortSignal);
    };
    this.#actions.set(execute, toolName);
    // The schema would refuse a stored result in which the server has replaced something.
    return { ...tool, execute, outputSchema: undefined, toModelOutput: modelOutputOf(toolName, tool) };
  }

  async approve(question: Question): Promise<Status> {
    const { toolCall, tools, messages, runtimeContext } = question;
    const { toolName, toolCallId } = toolCall;
    const tool = own(tools, toolName);
    const isGuarded = this.#actions.get(tool?.execute) === toolName;
    if (tool && !isGuarded && !this.settings.unguarded?.includes(toolName)) {
      throw unguardable(toolName, "it was added or replaced after guard()");
    }
    this.#runtimeContexts.set(messages, runtimeContext);

    const status = await hostStatus(this.settings.toolApproval, question);
    if (!isGuarded || status.type === "denied") return status;
    const paused = await this.#foresee({
      toolName,
      toolCallId,
      input: toolCall.input,
      messages,
      runtimeContext,
    });
    if (!paused) return status;
    const hostReason = status.type === "user-approval" ? (status.reason ?? "") : undefined;
    return { type: "user-approval", reason: reasonFor(paused, hostReason) };
  }

  async #foresee(call: CallContext): Promise<Paused | undefined> {
    const { callId, prompts } = describe(call);
    // A resumed call cannot pause again. It waits in `execute`, where a signal can stop it, and so
    // does a call that is to wait without a limit.
    const pauses = !isResumed(call) && this.settings.wait !== true;
    return this.#adapter.within(call, prompts, async (run, grounds) => {
      try {
        return pauses ? await run.foresee(call.toolName, call.input, { callId, grounds }) : undefined;
      } catch (error) {
        if (error instanceof ArgumentError) return undefined; // the model is told when the call is made
        throw error;
      }
    });
  }

  /** What this throws, the model reads as the call's error. */
  async #execute(
    call: CallContext,
    tool: (input: unknown) => unknown,
    signal?: AbortSignal,
  ): Promise<unknown> {
    // Set once any error is of this call, and not of the options or the conversation.
    let reached = false as boolean;
    try {
      const { callId, prompts } = describe(call);
      const invoke = (input: unknown) => parent.run(callId, finalOutput, () => tool(input));
      const result = await this.#adapter.within(
        call,
        prompts,
        (run, grounds) => {
          reached = true;
          return run.call(call.toolName, invoke, call.input, { callId, grounds });
        },
        signal,
      );
      return result.value;
    } catch (error) {
      if (error instanceof Withheld) throw sayingItRan(call.toolName, error);
      if (signal?.aborted || (reached && !isUnanswered(error))) throw error;
      return fatalOutput(error);
    }
  }
}

/** A sub-agent's prompt is a model's text, so it adds nothing to the task. */
function describe(call: CallContext): { callId: string; prompts: string[] } {
  const parentId = parent.getStore();
  return { callId: callIdOf(call, parentId), prompts: parentId ? [] : promptsOf(call.messages) };
}

function isUnanswered(error: unknown): boolean {
  return error instanceof ServerError || error instanceof Unrecorded;
}

/** The model reads it as an error, and must not take that for a call to make again. */
function sayingItRan(action: string, withheld: Withheld): Withheld {
  if (withheld.message.startsWith(`${action} `)) return withheld;
  return new Withheld(`${action} ran, but its result is withheld. ${withheld.message}`);
}

function unguardable(name: string, why: string): TypeError {
  const quoted = JSON.stringify(name);
  return new TypeError(
    `Interlock cannot guard the tool ${quoted}: ${why}\nhint: to let it run with no policy, pass unguarded: [${quoted}]`,
  );
}
