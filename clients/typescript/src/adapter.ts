// One guarded tool call in a conversation, for the adapter of any framework.
//
// An adapter keeps nothing that a new process would need. Each call finds its run by the
// conversation's key, and the server knows the call by its id.

import { Client } from "./client.js";
import { ArgumentError, Refused, Unrecorded } from "./errors.js";
import { runHasExpired, type CallOptions, type Grounds } from "./permits.js";
import type { Run } from "./run.js";

/** A value, or a function that gives it from what the framework knows of a tool call. */
export type PerCall<T, Context> = T | ((context: Context) => T);

export interface AdapterOptions<Context> extends Pick<CallOptions, "onApproval"> {
  /** The name of the policy. */
  pack: string;
  /** Names the conversation. */
  key: PerCall<string, Context>;
  /** For whom the agent acts. */
  principal?: PerCall<Principal | undefined, Context>;
  /** What the user asked for, or each of their prompts. By default, the user's messages. */
  task?: PerCall<string | readonly string[], Context>;
  /** What each proposal cites, for packs that ask. */
  grounds?: PerCall<Grounds, Context>;
  /** Whether, or for how many milliseconds, a call waits for approval before the agent pauses. */
  wait?: boolean | number;
  /** By default, one that the environment describes. */
  client?: Client;
}

/** Any object but a function, so that an option which is one gets its parameter's type. */
type Principal = object & { call?: never };

// A web service builds its agent anew for each request, so these two outlive any adapter.
let defaultClient: Client | undefined;
/** The runs that have outcomes which the server has not acknowledged, with the key of each. */
const owing = new Map<Run, { client: Client; key: string }>();

export class Adapter<Context> {
  readonly #client: Client;

  constructor(private readonly options: AdapterOptions<Context>) {
    if (typeof options.key !== "function") checkKey(options.key);
    this.#client = options.client ?? (defaultClient ??= new Client());
  }

  /**
   * Gives `work` the conversation's run and the grounds of a call. `prompts` is the default task.
   *
   * If that run has expired by the time it is asked, `work` gets the next one, within the same wait.
   */
  async within<T>(
    context: Context,
    prompts: readonly string[],
    work: (run: Run, grounds: Grounds | undefined) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const { pack, grounds, onApproval } = this.options;
    const key = resolve(this.options.key, context);
    checkKey(key);
    await this.#settle(key);
    const principal = resolve(this.options.principal, context);
    const task = this.taskOf(context, prompts);
    let { wait = false } = this.options;
    for (let isFirst = true; ; isFirst = false) {
      const run = await this.#client.start({ pack, key, principal, task, wait, onApproval, signal });
      const began = Date.now();
      try {
        return await work(run, resolve(grounds, context));
      } catch (error) {
        if (error instanceof Unrecorded) owing.set(run, { client: this.#client, key });
        if (!isFirst || !saysExpired(error, run)) throw error;
      }
      if (typeof wait === "number") wait = Math.max(0, wait - (Date.now() - began));
    }
  }

  taskOf(context: Context, prompts: readonly string[]): string[] {
    return [resolve(this.options.task ?? prompts, context)].flat();
  }

  async #settle(key: string): Promise<void> {
    for (const [run, of] of [...owing]) {
      if (of.client !== this.#client || of.key !== key || !owing.delete(run)) continue;
      await run.settle().catch((error: unknown) => {
        owing.set(run, of);
        throw error;
      });
    }
  }
}

function saysExpired(error: unknown, run: Run): boolean {
  return error instanceof Refused && error.decision.runId === run.id && runHasExpired(error.decision);
}

/** With no key each call would get a run of its own, in which no limit adds up. */
function checkKey(key: unknown): void {
  if (typeof key === "string" && key) return;
  throw new ArgumentError("the key is missing, or is not text\nhint: pass key, the conversation's id");
}

function resolve<T, Context>(option: PerCall<T, Context>, context: Context): T {
  return typeof option === "function" ? (option as (context: Context) => T)(context) : option;
}
