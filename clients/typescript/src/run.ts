import type { Caller } from "./caller.js";
import { ArgumentError, messageOf, Refused, ServerError, Withheld, type Paused } from "./errors.js";
import {
  Proposal,
  Verdict,
  type AddEvidenceResponse,
  type Label,
  type StartRunResponse,
} from "./gen/index.interlock.v1.js";
import { Labels } from "./labels.js";
import { Outcomes } from "./outcomes.js";
import { Permits, type CallOptions, type Grounds } from "./permits.js";
import { requestId } from "./request-id.js";
import { recall, type Result } from "./results.js";
import { freeze, nearest, payloadOf, principalOf, type Json } from "./values.js";

/** The most of a task that the server keeps. */
const taskBytes = 256 * 1024;

export interface RunOptions extends CallOptions {
  /** The name of the policy. */
  pack: string;
  /** What the user asked for, unchanged. With a key, it can be all their prompts so far, the oldest first. */
  task?: string | readonly string[];
  /** For whom the agent acts, with the fields that the pack declares. */
  principal?: object;
  /** Names a conversation. Its open run is resumed, and only {@link Run.finish} ends it. */
  key?: string;
  /** The first evidence. */
  events?: object[];
  /** A document that holds more events, such as a webhook's parsed body. */
  payload?: object;
  module?: string;
  incidentId?: string;
  /** Reaches a human if the run ends unfinished. Its outcome is recorded. */
  onFallback?: (fallback: Fallback) => unknown;
}

export interface ToolOptions<A> extends CallOptions {
  /** The action in the pack. By default the function's name. */
  name?: string;
  /** What each proposal cites, or a function of the arguments that gives it. */
  grounds?: Grounds | ((args: A) => Grounds);
}

export interface OneCallOptions<A> extends Omit<ToolOptions<A>, "name"> {
  /**
   * Names this call within the conversation, for any process. Made again, it returns the first
   * result or throws `OutcomeUnknown`, and the function does not run.
   */
  callId?: string;
  /**
   * With `callId`, tells the errors by which the function hands control back. The same call then
   * enters it again, and is not counted twice.
   */
  pauses?: (error: unknown) => boolean;
}

/** The call for a human that ends an unfinished run. */
export interface Fallback {
  /** What is undone. */
  message: string;
  /** The pack's fallback action. Empty if it has none, or if the server could not be asked. */
  action: string;
  arguments: Record<string, Json>;
  decisionId: string;
}

/** One task of an agent. Its calls may overlap. */
export class Run {
  readonly id: string;
  /** Whether the run was open already, under its key. */
  readonly resumed: boolean;
  /** Set once the run has finished, if it was not complete. */
  fallback?: Fallback;

  readonly #labels = new Labels();
  readonly #permits: Permits;
  readonly #outcomes: Outcomes;
  readonly #executing = new Set<Promise<Result>>();
  #finished = false;

  private constructor(
    private readonly caller: Caller,
    private readonly options: RunOptions,
    /** The server's answer to StartRun: the pack, and the evidence that a model may see. */
    readonly started: StartRunResponse,
  ) {
    this.id = started.runId;
    this.resumed = started.resumed;
    this.#permits = new Permits(caller, this.id, this.#labels);
    this.#outcomes = new Outcomes(caller, this.id, this.#labels, started.pack);
    this.#labels.learn(started.progress);
  }

  /** The run's labels by name, as of the latest reply. Each says which call gave it. */
  get labels(): ReadonlyMap<string, Label> {
    return this.#labels.copy();
  }

  static async start(caller: Caller, options: RunOptions): Promise<Run> {
    const { pack, task, principal, key, module, incidentId, events = [], payload, signal } = options;
    // An empty key is most often an id that is missing, and each request would get a fresh run.
    if (key === "")
      throw new ArgumentError("the key is empty\nhint: give the conversation's id, or leave key out");
    const request = {
      pack,
      task: typeof task === "string" ? task : "",
      prompts: typeof task === "string" ? [] : latest(task ?? []),
      principal: principalOf(principal),
      key,
      incident: { module, incidentId, events: structs(events), payload: payloadOf(payload) },
      requestId: requestId(),
    };
    return new Run(caller, options, await caller.call((call) => caller.stub.startRun(request, call), signal));
  }

  /**
   * Wraps a function for a model to call, keeping its name, parameters and properties.
   *
   * The first parameter is the object of arguments. Any others, such as a framework's
   * context, are the host's, and the server never sees them. The wrapper returns the
   * sanitized result, or text that says why there is none.
   */
  tool<P extends unknown[]>(
    fn: (...parameters: P) => unknown,
    options: ToolOptions<P[0]> = {},
  ): (...parameters: P) => Promise<Json> {
    const { name = fn.name, ...rest } = options;
    if (!name) throw new TypeError("the function has no name\nhint: give its action as the option name");
    const call = this.call.bind(this);

    async function guarded(this: unknown, ...[args, ...host]: P): Promise<Json> {
      try {
        return (await call(name, (copy) => fn.apply(this, [copy, ...host] as P), args, rest)).value;
      } catch (error) {
        if (error instanceof Refused || error instanceof Withheld) return error.message;
        throw error;
      }
    }
    Object.defineProperties(guarded, { name: { value: fn.name || name }, length: { value: fn.length } });
    return Object.assign(guarded, fn);
  }

  /**
   * Guards one `fn(args)`, for a program: it throws {@link Refused} or {@link Withheld}.
   *
   * A call that needs approval, and does not wait for it, throws {@link Paused}.
   */
  async call<A = undefined>(
    action: string,
    fn: (args: A) => unknown,
    args?: A,
    options: OneCallOptions<A> = {},
  ): Promise<Result> {
    const {
      callId,
      pauses,
      wait = this.options.wait,
      signal = this.options.signal,
      onApproval = this.options.onApproval,
    } = options;
    if (callId === "" || (pauses && !callId)) {
      throw new ArgumentError(`${action} did not run: it has no call id, so it could not be known again`);
    }
    const { copy, proposal } = this.#propose(action, args as A, options);

    await this.#outcomes.settle();
    const decision = await this.#permits.obtain(proposal, callId ?? "", { wait, signal, onApproval });
    if (decision.earlier?.outcome) return recall(action, decision.earlier);
    const { decisionId, shadowVerdict, shadowReasons } = decision;
    const interruptions = callId ? { pauses, signal } : {};
    const execution = this.#outcomes.execute(action, decisionId, () => fn(copy), interruptions);
    this.#executing.add(execution);
    const result = await execution.finally(() => this.#executing.delete(execution));
    return shadowVerdict === Verdict.VERDICT_UNSPECIFIED
      ? result
      : { ...result, shadowVerdict, shadowReasons };
  }

  /**
   * Says whether a call must pause, for a framework that asks that before it runs the tool.
   *
   * @internal
   */
  foresee<A>(
    action: string,
    args: A,
    options: OneCallOptions<A> & { callId: string },
  ): Promise<Paused | undefined> {
    const { proposal } = this.#propose(action, args, options);
    return this.#permits.foresee(proposal, options.callId, { ...this.options, ...options });
  }

  #propose<A>(action: string, args: A, { grounds }: OneCallOptions<A>): { copy: A; proposal: Proposal } {
    const { copy, sent } = freeze(action, args);
    const {
      target = this.started.bundle?.module,
      rationale,
      evidenceIds,
      runbookId,
    } = (typeof grounds === "function" ? grounds(args) : grounds) ?? {};
    const proposal = Proposal.create({ action, arguments: sent, target, rationale, evidenceIds, runbookId });
    return { copy, proposal };
  }

  /** Adds events, and those in a payload, to the run, and returns what a model may see of them. */
  async addEvidence(events: object[], { payload }: { payload?: object } = {}): Promise<AddEvidenceResponse> {
    const request = {
      runId: this.id,
      events: structs(events),
      payload: payloadOf(payload),
      requestId: requestId(),
    };
    const { signal } = this.options;
    const added = await this.caller.call((options) => this.caller.stub.addEvidence(request, options), signal);
    this.#labels.learn(added.progress);
    return added;
  }

  /** Waits for the running tools, and sends any outcome that is owed. The run stays open. */
  async settle(): Promise<void> {
    if (this.#finished) return;
    await Promise.allSettled(this.#executing);
    await this.#outcomes.settle();
  }

  /** Closes the run once its running tools end. If it is not complete, hands over the fallback and returns it. */
  async finish(note = ""): Promise<Fallback | undefined> {
    if (this.#finished) return this.fallback;
    await Promise.allSettled(this.#executing);
    let issued;
    try {
      await this.#outcomes.settle();
      const request = { runId: this.id, note, requestId: requestId() };
      const response = await this.caller.call((options) => this.caller.stub.finishRun(request, options));
      this.#labels.learn(response.progress);
      issued = response.fallback;
    } catch (error) {
      if (error instanceof ServerError && error.code === "RUN_CLOSED") {
        this.#finished = true; // an operator cancelled it
        return this.fallback;
      }
      // A human must be reached even when the server cannot be.
      const message = `run ${this.id} could not be finished, and this is unrecorded: ${messageOf(error)}`;
      if (!this.fallback) await this.#handOver({ message, action: "", arguments: {}, decisionId: "" });
      throw error;
    }
    this.#finished = true;
    this.fallback = undefined;
    if (issued) {
      const { message, proposal, decisionId } = issued;
      await this.#handOver({
        message,
        action: proposal?.action ?? "",
        arguments: proposal?.arguments ?? {},
        decisionId,
      });
    }
    return this.fallback;
  }

  async #handOver(fallback: Fallback): Promise<void> {
    this.fallback = fallback;
    const { onFallback } = this.options;
    if (!onFallback) {
      console.warn(`run ${this.id} needs a human: ${fallback.message}`);
    } else if (!fallback.decisionId) {
      await onFallback(fallback);
    } else {
      await this.#outcomes
        .execute(fallback.action, fallback.decisionId, () => onFallback(fallback))
        .catch((error: unknown) => {
          if (!(error instanceof Withheld)) throw error;
        });
    }
  }
}

/** Leaves out the earlier prompts that no task has room for, or they could overfill every request. */
function latest(prompts: readonly string[]): string[] {
  const kept: string[] = [];
  let room = taskBytes;
  for (const prompt of prompts.toReversed()) {
    room -= prompt.length; // which is no more than its bytes
    if (room < 0 && kept.length > 0) break;
    kept.push(prompt.toWellFormed());
  }
  return kept.reverse();
}

function structs(events: object[]): Record<string, Json>[] {
  return events.map((event) => nearest({ ...event }) as Record<string, Json>);
}
