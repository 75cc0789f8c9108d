// Spending an ALLOW: run the tool once, and record whatever comes of it.

import { inspect } from "node:util";

import { status } from "@grpc/grpc-js";

import type { Caller } from "./caller.js";
import { messageOf, ServerError, ToolError, Unrecorded } from "./errors.js";
import {
  Outcome,
  RecordOutcomeRequest,
  type Pack,
  type RecordOutcomeResponse,
} from "./gen/index.interlock.v1.js";
import type { Labels } from "./labels.js";
import { requestId } from "./request-id.js";
import { shownOf, type Result } from "./results.js";
import { nearest } from "./values.js";

/** What an adapter's function returns for an error that its framework has as a value. */
export class Failure {
  constructor(readonly content: unknown) {}
}

/** The errors that do not mean that a tool failed. Only a call with an id has them. */
export interface Interruptions {
  pauses?: (error: unknown) => boolean;
  signal?: AbortSignal;
}

export class Outcomes {
  /** Outcomes that the server has not acknowledged. */
  readonly #owed = new Set<RecordOutcomeRequest>();

  constructor(
    private readonly caller: Caller,
    private readonly runId: string,
    private readonly labels: Labels,
    private readonly pack: Pack | undefined,
  ) {}

  async execute(
    action: string,
    decisionId: string,
    tool: () => unknown,
    { pauses, signal }: Interruptions = {},
  ): Promise<Result> {
    let value;
    try {
      value = await drain(await tool());
    } catch (error) {
      if (pauses?.(error)) {
        // If this fails the outcome is owed, and the framework still needs its error.
        await this.#report(action, decisionId, Outcome.OUTCOME_PAUSED, null).catch(() => undefined);
        throw error;
      }
      // Nobody knows how far it got, and the server says so if the call is made again.
      if (signal?.aborted && isAbort(error, signal)) throw signal.reason;
      const message = error instanceof Error ? `${error.name}: ${error.message}` : inspect(error);
      const shown = await this.#report(action, decisionId, Outcome.OUTCOME_ERROR, message);
      const dropsCauses = hasCauses(error) && guardsContent(this.pack);
      if (shown.value === message && !dropsCauses) throw error;
      throw new ToolError(`${action} failed: ${shown.value as string}`, error);
    }
    if (value instanceof Failure)
      return this.#report(action, decisionId, Outcome.OUTCOME_ERROR, value.content);
    return this.#report(action, decisionId, Outcome.OUTCOME_EXECUTED, value);
  }

  /** Sends again the outcomes that the server has not acknowledged. */
  async settle(): Promise<void> {
    for (const request of [...this.#owed]) {
      try {
        if (this.#owed.delete(request)) await this.#record(request);
      } catch (error) {
        if (!(error instanceof ServerError && ["OUTCOME_RECORDED", "RUN_UNKNOWN"].includes(error.code)))
          throw error;
        this.#owed.delete(request);
      }
    }
  }

  async #report(action: string, decisionId: string, outcome: Outcome, value: unknown): Promise<Result> {
    const request = RecordOutcomeRequest.create({
      runId: this.runId,
      decisionId,
      outcome,
      requestId: requestId(),
    });
    try {
      request.result = nearest(value) ?? undefined;
    } catch (error) {
      request.note = leftOut(error);
    }
    const response = await this.#record(request).catch((cause: unknown) => {
      throw new Unrecorded(`${action} ran, but that is not recorded yet: ${messageOf(cause)}`, { cause });
    });
    return shownOf(action, decisionId, outcome, response);
  }

  /** Records an outcome, with less of its result each time that the server will not take that. */
  async #record(request: RecordOutcomeRequest): Promise<RecordOutcomeResponse> {
    try {
      const response = await this.caller.call((options) => this.caller.stub.recordOutcome(request, options));
      this.labels.learn(response.progress);
      return response;
    } catch (error) {
      if (rejectsContent(error) && (request.result !== undefined || request.resultJson)) {
        lighten(request, error);
        return this.#record(request);
      }
      this.#owed.add(request);
      throw error;
    }
  }
}

/** Sends a result as JSON, in which small values take less room, and failing that leaves it out. */
function lighten(request: RecordOutcomeRequest, error: ServerError): void {
  if (request.result !== undefined && error.code !== "REQUEST_INVALID") {
    request.resultJson = JSON.stringify(request.result);
  } else {
    request.resultJson = "";
    request.note = leftOut(error);
  }
  request.result = undefined;
  request.requestId = requestId();
}

/** Whether a pack redacts, marks or has result rules. The server never sees an error's causes. */
function guardsContent(pack: Pack | undefined): boolean {
  if (!pack) return false;
  const actions = [...pack.actions, ...pack.actionPatterns];
  return pack.redacts.length > 0 || pack.labels.includes("flagged") || actions.some((a) => a.hasResultRules);
}

/** Whether it carries other errors, which frameworks show to models too. */
function hasCauses(error: unknown): boolean {
  return error instanceof AggregateError || (error instanceof Error && error.cause !== undefined);
}

function isAbort(error: unknown, signal: AbortSignal): boolean {
  return error === signal.reason || (error instanceof Error && error.name === "AbortError");
}

/** A generator does its work only as it is read, so read it. */
async function drain(value: unknown): Promise<unknown> {
  if (!/Generator\]$/.test(Object.prototype.toString.call(value))) return value;
  const items = [];
  for await (const item of value as AsyncIterable<unknown>) items.push(item);
  return items;
}

function rejectsContent(error: unknown): error is ServerError {
  if (!(error instanceof ServerError)) return false;
  if (error.code) return ["LIMIT_EXCEEDED", "REQUEST_INVALID"].includes(error.code);
  return error.status === status.RESOURCE_EXHAUSTED; // from gRPC itself
}

function leftOut(error: unknown): string {
  return `It could not be sent: ${messageOf(error)}`.slice(0, 1000).toWellFormed();
}
