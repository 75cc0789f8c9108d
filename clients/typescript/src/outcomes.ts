// Spending an ALLOW: run the tool once, and record whatever comes of it.

import { inspect } from "node:util";

import { status } from "@grpc/grpc-js";

import type { Caller } from "./caller.js";
import { explain, messageOf, ServerError, ToolError, Unrecorded, Withheld } from "./errors.js";
import {
  Outcome,
  RecordOutcomeRequest,
  type Pack,
  type Reason,
  type RecordOutcomeResponse,
  type Verdict,
  type Withholding,
} from "./gen/index.interlock.v1.js";
import type { Labels } from "./labels.js";
import { requestId } from "./request-id.js";
import { nearest, type Json } from "./values.js";

/** What a model may see of a tool's result, and why it may not see the rest. */
export interface Result {
  value: Json;
  withholdings: Withholding[];
  decisionId: string;
  /** What enforcing would have said, if only shadow mode allowed the call. It is for people. */
  shadowVerdict?: Verdict;
  shadowReasons?: Reason[];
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

  async execute(action: string, decisionId: string, tool: () => unknown): Promise<Result> {
    let value;
    try {
      value = await drain(await tool());
    } catch (error) {
      const message = error instanceof Error ? `${error.name}: ${error.message}` : inspect(error);
      const shown = await this.#report(action, decisionId, Outcome.OUTCOME_ERROR, message);
      const dropsCauses = hasCauses(error) && guardsContent(this.pack);
      if (shown.value === message && !dropsCauses) throw error;
      throw new ToolError(`${action} failed: ${shown.value as string}`, error);
    }
    return this.#report(action, decisionId, Outcome.OUTCOME_EXECUTED, value);
  }

  /** Sends again the outcomes that the server has not acknowledged. */
  async settle(): Promise<void> {
    for (const request of [...this.#owed]) {
      try {
        if (this.#owed.delete(request)) await this.#record(request);
      } catch (error) {
        if (!(error instanceof ServerError && error.code === "OUTCOME_RECORDED")) throw error;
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
    const { withholdings, note, ...response } = await this.#record(request).catch((cause: unknown) => {
      throw new Unrecorded(`${action} ran, but that is not recorded yet: ${messageOf(cause)}`, { cause });
    });

    const reasons = withholdings.flatMap(({ rejected, reason }) => (rejected && reason ? [reason] : []));
    const shown = (response.result ?? null) as Json;
    if (reasons.some(({ code, field }) => code === "RESULT_WITHHELD" && field === "result")) {
      if (outcome === Outcome.OUTCOME_EXECUTED) throw new Withheld(shown as string);
      return { value: shown, withholdings, decisionId };
    }
    const nothing = shown === null || (Array.isArray(shown) && shown.length === 0);
    if (request.note || (reasons.length > 0 && nothing)) {
      const ended = outcome === Outcome.OUTCOME_EXECUTED ? "ran" : "failed";
      throw new Withheld(explain(`${action} ${ended}, but its result is withheld. ${note}`.trim(), reasons));
    }
    if (reasons.length > 0) console.warn(explain(`Part of the result of ${action} is withheld.`, reasons));
    return { value: shown, withholdings, decisionId };
  }

  /** Records an outcome, without its result if the server will not take that. No signal stops it. */
  async #record(request: RecordOutcomeRequest): Promise<RecordOutcomeResponse> {
    try {
      const response = await this.caller.call((options) => this.caller.stub.recordOutcome(request, options));
      this.labels.learn(response.progress);
      return response;
    } catch (error) {
      if (rejectsContent(error) && request.result !== undefined) {
        return this.#record(
          Object.assign(request, { result: undefined, note: leftOut(error), requestId: requestId() }),
        );
      }
      this.#owed.add(request);
      throw error;
    }
  }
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

/** A generator does its work only as it is read, so read it. */
async function drain(value: unknown): Promise<unknown> {
  if (!/Generator\]$/.test(Object.prototype.toString.call(value))) return value;
  const items = [];
  for await (const item of value as AsyncIterable<unknown>) items.push(item);
  return items;
}

function rejectsContent(error: unknown): boolean {
  if (!(error instanceof ServerError)) return false;
  if (error.code) return ["LIMIT_EXCEEDED", "REQUEST_INVALID"].includes(error.code);
  return error.status === status.RESOURCE_EXHAUSTED; // from gRPC itself
}

function leftOut(error: unknown): string {
  return `It could not be sent: ${messageOf(error)}`.slice(0, 1000).toWellFormed();
}
