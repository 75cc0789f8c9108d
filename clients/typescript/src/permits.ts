// Asking for leave to run a tool, and waiting for an operator if the server says to.

import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

import type { Caller } from "./caller.js";
import { InterlockError, lost, Refused } from "./errors.js";
import { Verdict, type AuthorizeResponse, type Proposal } from "./gen/index.interlock.v1.js";
import type { Labels } from "./labels.js";
import { requestId } from "./request-id.js";

/** What a proposal says besides its arguments, for packs that ask. */
export interface Grounds {
  rationale?: string;
  evidenceIds?: string[];
  runbookId?: string;
  /** The run's module by default. */
  target?: string;
}

export interface CallOptions {
  /** Whether a call waits for approval, or for how many milliseconds. True by default. */
  wait?: boolean | number;
  /** Stops a call that has not yet started its tool. */
  signal?: AbortSignal;
  /** Told of an approval before a call waits for it. By default a line goes to stderr. */
  onApproval?: (decision: AuthorizeResponse) => unknown;
}

// A wait is renewed this often, so that a connection that died in silence is noticed.
const pollMs = 30_000;

export class Permits {
  /** Approvals that were still pending when a call stopped waiting, by id. */
  readonly #pending = new Map<string, unknown>();

  constructor(
    private readonly caller: Caller,
    private readonly runId: string,
    private readonly labels: Labels,
  ) {}

  /** Returns the decision that allows the proposal, or throws. */
  async obtain(
    proposal: Proposal,
    { wait = true, signal, onApproval = announce }: CallOptions,
  ): Promise<AuthorizeResponse> {
    const exact = [proposal.action, proposal.target, proposal.arguments];
    const [earlier = ""] = [...this.#pending].find(([, other]) => isDeepStrictEqual(other, exact)) ?? [];
    this.#pending.delete(earlier);

    let decision = await this.#ask(proposal, earlier, signal);
    let leftMs = wait === true ? Infinity : Number(wait);
    let awaited = "";
    // Spending an approval opens a new one if another rule has begun to ask.
    while (wait && decision.verdict === Verdict.VERDICT_NEEDS_APPROVAL && decision.approvalId !== awaited) {
      awaited = decision.approvalId;
      await onApproval(decision);
      const began = Date.now();
      await this.#await(decision, leftMs, signal);
      leftMs -= Date.now() - began;
      decision = await this.#ask(proposal, awaited, signal);
    }
    if (decision.verdict === Verdict.VERDICT_NEEDS_APPROVAL) this.#pending.set(decision.approvalId, exact);
    if (decision.verdict !== Verdict.VERDICT_ALLOW || !decision.decisionId) {
      throw new Refused(proposal.action, decision);
    }
    return decision;
  }

  #ask(proposal: Proposal, approvalId: string, signal?: AbortSignal): Promise<AuthorizeResponse> {
    const request = { runId: this.runId, proposal, approvalId, requestId: requestId() };
    return this.caller.call(async (options, attempt) => {
      const decision = await this.caller.stub.authorize(request, options);
      if (decision.replayed && attempt === 0) {
        throw new InterlockError("Interlock replayed a decision that this client had not asked for");
      }
      this.labels.learn(decision.progress);
      return decision;
    }, signal);
  }

  /** Waits until the approval is answered or the time is up, even while the server restarts. */
  async #await(
    { approvalId, approvalExpiresAt }: AuthorizeResponse,
    ms: number,
    signal?: AbortSignal,
  ): Promise<void> {
    const deadline = Math.min(Date.now() + ms, (approvalExpiresAt?.getTime() ?? 0) + this.caller.timeoutMs);
    const left = (atMost: number): number => Math.max(0, Math.min(deadline - Date.now(), atMost));
    while (Date.now() < deadline) {
      try {
        await this.caller.stub.awaitApproval({ approvalId }, { timeoutMs: left(pollMs), signal });
        return;
      } catch (error) {
        if (!lost(error)) throw error;
      }
      await sleep(left(500), undefined, { signal });
    }
  }
}

function announce(decision: AuthorizeResponse): void {
  console.warn(`waiting for an operator: interlock approvals approve ${decision.approvalId}`);
}
