// What a model may see of a call, whether it has just run or had run before.

import { explain, ToolError, Withheld } from "./errors.js";
import {
  Outcome,
  type EarlierCall,
  type Reason,
  type RecordOutcomeResponse,
  type Verdict,
  type Withholding,
} from "./gen/index.interlock.v1.js";
import type { Json } from "./values.js";

/** What a model may see of a tool's result, and why it may not see the rest. */
export interface Result {
  value: Json;
  withholdings: Withholding[];
  decisionId: string;
  /** True if the call had run before under its id, so that this comes from the ledger. */
  repeated?: boolean;
  /** What enforcing would have said, if only shadow mode allowed the call. It is for people. */
  shadowVerdict?: Verdict;
  shadowReasons?: Reason[];
}

/** Returns the server's view of a result, or throws if there is nothing of it to show. */
export function shownOf(
  action: string,
  decisionId: string,
  outcome: Outcome,
  { result, note, withholdings }: RecordOutcomeResponse | EarlierCall,
): Result {
  const reasons = withholdings.flatMap(({ rejected, reason }) => (rejected && reason ? [reason] : []));
  const value = (result ?? null) as Json;
  if (reasons.some(({ code, field }) => code === "RESULT_WITHHELD" && field === "result")) {
    if (outcome === Outcome.OUTCOME_EXECUTED) throw new Withheld(value as string);
    return { value, withholdings, decisionId };
  }
  const nothing = value === null || (Array.isArray(value) && value.length === 0);
  if ((note && value === null) || (reasons.length > 0 && nothing)) {
    const headline = `${action} ${ended(outcome)}, but its result is withheld. ${note}`;
    throw new Withheld(explain(headline.trim(), reasons));
  }
  if (reasons.length > 0) console.warn(explain(`Part of the result of ${action} is withheld.`, reasons));
  return { value, withholdings, decisionId };
}

/** Ends a call that has run before as it ended then. */
export function recall(action: string, earlier: EarlierCall): Result {
  const { decisionId, outcome } = earlier;
  if (earlier.resultGone)
    throw new Withheld(`${action} ${ended(outcome)} earlier, and its result was not kept.`);
  const result = shownOf(action, decisionId, outcome, earlier);
  if (outcome === Outcome.OUTCOME_ERROR) {
    const text = typeof result.value === "string" ? result.value : JSON.stringify(result.value);
    throw new ToolError(`${action} failed: ${text}`);
  }
  return { ...result, repeated: true };
}

function ended(outcome: Outcome): string {
  return outcome === Outcome.OUTCOME_EXECUTED ? "ran" : "failed";
}
