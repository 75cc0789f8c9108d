import { Client as Channel } from "@grpc/grpc-js";

import { Caller } from "./caller.js";
import { connection, type ConnectionOptions } from "./connection.js";
import { messageOf } from "./errors.js";
import { Run, type RunOptions } from "./run.js";
import { stubOf, type Stub } from "./stub.js";

export interface ClientOptions extends ConnectionOptions {
  /** How long one attempt at a call may take. 10,000 by default. */
  timeoutMs?: number;
  /** How often a call is sent again when its reply is lost. 3 by default. */
  retries?: number;
}

/** A connection to an Interlock server. An idle one does not keep the process alive. */
export class Client {
  /** The raw RPCs, with the token but with no deadline or retry. */
  readonly stub: Stub;
  readonly #channel: Channel;
  readonly #caller: Caller;

  constructor({ timeoutMs = 10_000, retries = 3, ...options }: ClientOptions = {}) {
    const to = connection(options);
    this.#channel = new Channel(to.target, to.credentials, to.options);
    this.stub = stubOf(this.#channel, to.token);
    this.#caller = new Caller(this.stub, timeoutMs, retries);
  }

  /** Opens a run, gives it to `work`, and finishes it however that ends, unless it has a key. */
  async run<T>(options: RunOptions, work: (run: Run) => T | Promise<T>): Promise<T> {
    const run = await this.start(options);
    const leave = (note = ""): Promise<unknown> => (options.key ? run.settle() : run.finish(note));
    let result;
    try {
      result = await work(run);
    } catch (error) {
      await leave("the host threw an error").catch((failure: unknown) => {
        console.warn(`run ${run.id} did not finish cleanly: ${messageOf(failure)}`);
      });
      throw error;
    }
    await leave();
    return result;
  }

  /** Opens a run, or resumes the one under a key, that the caller must finish. */
  start(options: RunOptions): Promise<Run> {
    return Run.start(this.#caller, options);
  }

  close(): void {
    this.#channel.close();
  }
}
