// A tool's `execute` enforces. `toolApproval` only pauses, so nothing is lost if it is replaced.

import type { ModelMessage, Tool, ToolExecutionOptions } from "ai";

import { Adapter, type AdapterOptions } from "../adapter.js";
import {
  ArgumentError,
  OutcomeUnknown,
  Refused,
  ServerError,
  ToolError,
  Unrecorded,
  Withheld,
  type Paused,
} from "../errors.js";
import { callIdOf, digestOf, isResumed, promptsOf, type CallContext } from "./history.js";
import { hostStatus, own, type HostApproval, type Question, type Status } from "./host-approval.js";
import { fatalOutput, finalOutput, modelOutputOf } from "./outputs.js";
import { writeReason } from "./reason.js";
import { asParent, parent, type Parent } from "./sub-agents.js";

export interface Settings extends AdapterOptions<CallContext> {
  toolApproval?: HostApproval;
  unguarded?: readonly string[];
}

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
    const callOf = (input: unknown, { toolCallId, messages }: ToolExecutionOptions<unknown>): CallContext => {
      return { toolName, toolCallId, input, messages, runtimeContext: this.#runtimeContexts.get(messages) };
    };
    if (this.settings.unguarded?.includes(toolName)) {
      return asParent(tool, (input, options) => this.#parentOf(callOf(input, options)));
    }
    if (tool.isProviderExecuted) throw unguardable(toolName, "the provider runs it");
    if (!tool.execute) throw unguardable(toolName, "it has no execute");
    if ("experimental_toolCaller" in tool) throw unguardable(toolName, "the SDK replaces its execute");
    const original = tool.execute.bind(tool);

    const execute = (input: unknown, options: ToolExecutionOptions<unknown>): Promise<unknown> =>
      this.#execute(callOf(input, options), (judged) => original(judged, options), options.abortSignal);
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
    const call: CallContext = { toolName, toolCallId, input: toolCall.input, messages, runtimeContext };
    const paused = await this.#foresee(call);
    if (!paused) return status;
    const hostReason = status.type === "user-approval" ? (status.reason ?? "") : undefined;
    return {
      type: "user-approval",
      reason: writeReason(paused, digestOf(call, parent.getStore()?.callId), hostReason),
    };
  }

  #parentOf(call: CallContext): Parent {
    const { callId, prompts } = describe(call);
    return { callId, task: () => this.#adapter.taskOf(call, prompts) };
  }

  async #foresee(call: CallContext): Promise<Paused | undefined> {
    const { callId, prompts } = describe(call);
    // A resumed call cannot pause again. It waits in `execute`, where a signal can stop it, and so
    // does a call that is to wait without a limit.
    const pauses = !isResumed(call) && this.settings.wait !== true;
    const foreseen = this.#adapter.within(call, prompts, async (run, grounds) => {
      try {
        return pauses ? await run.foresee(call.toolName, call.input, { callId, grounds }) : undefined;
      } catch (error) {
        if (error instanceof ArgumentError) return undefined; // the model is told when the call is made
        throw error;
      }
    });
    return foreseen.catch((error: unknown) => {
      if (error instanceof Refused) return undefined; // and so it is of a second run that has expired
      throw error;
    });
  }

  /** What this throws, the model reads as the call's error. */
  async #execute(
    call: CallContext,
    tool: (input: unknown) => unknown,
    signal?: AbortSignal,
  ): Promise<unknown> {
    let stage = "opening" as "opening" | "asking" | "running";
    try {
      const { callId, prompts } = describe(call);
      const invoke = (input: unknown) => {
        stage = "running";
        return parent.run(this.#parentOf(call), finalOutput, () => tool(input), signal);
      };
      const result = await this.#adapter.within(
        call,
        prompts,
        (run, grounds) => {
          stage = "asking";
          return run.call(call.toolName, invoke, call.input, { callId, grounds });
        },
        signal,
      );
      return result.value;
    } catch (error) {
      if (error instanceof Withheld) throw sayingItRan(call.toolName, error);
      if (stage === "running" && isTimeoutOf(signal, error)) {
        // The model goes on after a timeout. Asked again, the server says that the outcome is
        // unknown, and holds the same call for an operator.
        return this.#execute(call, () => signal?.throwIfAborted());
      }
      const isOfCall = stage === "running" || signal?.aborted || (stage === "asking" && isAnswer(error));
      if (isOfCall && !isUnanswered(error)) throw error;
      return fatalOutput(call.toolName, error);
    }
  }
}

/** A sub-agent's prompt is a model's text, so its task is its parent's. */
function describe(call: CallContext): { callId: string; prompts: string[] } {
  const outer = parent.getStore();
  return { callId: callIdOf(call, outer?.callId), prompts: outer?.task() ?? promptsOf(call.messages) };
}

function isTimeoutOf(signal: AbortSignal | undefined, error: unknown): boolean {
  return error === signal?.reason && error instanceof Error && error.name === "TimeoutError";
}

/** Whether it says why a tool was not run, in text that is meant for a model. */
function isAnswer(error: unknown): boolean {
  return [Refused, OutcomeUnknown, ToolError, ArgumentError].some((kind) => error instanceof kind);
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
