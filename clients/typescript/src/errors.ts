// The ways in which a guarded call can end without a result.

import { BinaryReader } from "@bufbuild/protobuf/wire";
import { status, type ServiceError } from "@grpc/grpc-js";

import { Verdict, type AuthorizeResponse, type Reason } from "./gen/index.interlock.v1.js";

/** The base of this package's errors. */
export class InterlockError extends Error {
  override readonly name = this.constructor.name;
}

/** The server did not allow the action, so the tool did not run. The message is for the model. */
export class Refused extends InterlockError {
  /** The stable code of each reason. */
  readonly codes: string[];
  /** Whether the same call can run once an operator approves it. */
  readonly needsApproval: boolean;
  /** When a budget will have room for the same call. Unset if waiting would not lift every reason. */
  readonly retryAt: Date | undefined;

  constructor(
    action: string,
    readonly decision: AuthorizeResponse,
  ) {
    const needsApproval = decision.verdict === Verdict.VERDICT_NEEDS_APPROVAL;
    super(
      explain(
        `${action} did not run: ${needsApproval ? "it needs approval" : "it was refused"}.`,
        decision.reasons,
      ),
    );
    this.codes = decision.reasons.map((reason) => reason.code);
    this.needsApproval = needsApproval;
    this.retryAt = retryAt(decision.reasons);
  }
}

/** The call waits for an operator. Make it again, in any process, once the approval is answered. */
export class Paused extends Refused {
  /** A program that tells refusals by name knows this one too. */
  override readonly name: string = "Refused";
  /** What an operator approves or rejects. */
  readonly approvalId = this.decision.approvalId;
  /** The call must be approved and made again by then. */
  readonly expiresAt = this.decision.approvalExpiresAt ?? new Date(0);
}

/** A call with this id was allowed before, and nothing says how it ended. It was not run again. */
export class OutcomeUnknown extends InterlockError {
  constructor(
    message: string,
    /** The ALLOW that has no outcome. */
    readonly decisionId: string,
  ) {
    super(message);
  }
}

function retryAt(reasons: Reason[]): Date | undefined {
  const times = reasons.flatMap((reason) => reason.retryAt?.getTime() ?? []);
  return times.length > 0 && times.length === reasons.length ? new Date(Math.max(...times)) : undefined;
}

/** An argument, a principal or a payload cannot be shown to the server. No tool ran. */
export class ArgumentError extends InterlockError {}

/** A call could not be decided. The tool did not run. */
export class ServerError extends InterlockError {
  readonly status: status;
  /** The server's own code, such as PACK_UNKNOWN. Empty if it gave none. */
  readonly code: string;

  constructor(method: string, cause: ServiceError) {
    const code = codeOf(cause);
    const hint = hintFor(cause.code, code);
    super(`Interlock could not answer ${method}: ${code || status[cause.code]}: ${cause.details}${hint}`, {
      cause,
    });
    this.status = cause.code;
    this.code = code;
  }
}

/** The tool threw an error whose message, or that of a cause, a model may not see, or it failed earlier. */
export class ToolError extends InterlockError {
  readonly #original: unknown;

  constructor(message: string, original?: unknown) {
    super(message);
    this.#original = original;
  }

  /** That error, if it was thrown here. It is not the cause, because frameworks show causes to models. */
  get original(): unknown {
    return this.#original;
  }
}

/** The tool ran and that is recorded, but nothing of its result may be shown. */
export class Withheld extends InterlockError {}

/**
 * The tool ran, but the server has not acknowledged it, so there is no sanitized result.
 * The run sends the outcome again before its next call, and when it finishes.
 */
export class Unrecorded extends InterlockError {}

/** Words reasons for a model, one to a line. */
export function explain(headline: string, reasons: Reason[]): string {
  return [headline, ...reasons.map((r) => `- ${r.code}: ${r.message}${r.hint && ` (hint: ${r.hint})`}`)].join(
    "\n",
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a reply was lost, so that the server may have recorded the call. */
export function lost(error: unknown): boolean {
  // A server that sees the deadline pass first resets the stream, which reads as CANCELLED.
  const unheard = [status.UNAVAILABLE, status.DEADLINE_EXCEEDED, status.CANCELLED];
  return error instanceof ServerError && unheard.includes(error.status);
}

function hintFor(failure: status, code: string): string {
  if (failure === status.UNAVAILABLE && !code) {
    return "\nhint: check that `interlock serve` is running, the address, and the TLS settings";
  }
  if (code === "TOKEN_REQUIRED") {
    return "\nhint: set INTERLOCK_TOKEN to an agent's token from `interlock tokens create`";
  }
  return "";
}

/** Reads the reason of Interlock's google.rpc.ErrorInfo, by the field numbers of those messages. */
function codeOf(error: ServiceError): string {
  const statuses = error.metadata.get("grpc-status-details-bin").map((value) => Buffer.from(value));
  const info = statuses
    .flatMap((message) => field(message, 3))
    .filter((any) => field(any, 1).join().endsWith("/google.rpc.ErrorInfo"))
    .flatMap((any) => field(any, 2))
    .find((message) => field(message, 2).join() === "interlock");
  return info ? field(info, 1).join() : "";
}

function field(message: Buffer, wanted: number): Buffer[] {
  const values = [];
  for (const reader = new BinaryReader(message); reader.pos < reader.len;) {
    const [number, type] = reader.tag();
    if (number === wanted) values.push(Buffer.from(reader.bytes()));
    else reader.skip(type);
  }
  return values;
}
