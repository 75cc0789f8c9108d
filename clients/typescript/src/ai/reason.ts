// A pause is all in the `reason` of the SDK's approval request. The SDK keeps that in its messages
// and shows it to a user, and never sends it to a model.

import type { Paused } from "../errors.js";

const hostAsks = "The application asks for approval too.";
const headline = /^Interlock approval (\S+) is open until (\S+) for call (\S+)$/;

/** `digest` names the call. `hostReason` is undefined unless the host asks too. */
export function writeReason(paused: Paused, digest: string, hostReason: string | undefined): string {
  const until = paused.expiresAt.toISOString();
  return [
    `Interlock approval ${paused.approvalId} is open until ${until} for call ${digest}`,
    ...(hostReason === undefined ? [] : [`${hostAsks} ${hostReason.replaceAll("\n", " ")}`.trim()]),
    ...paused.decision.reasons.map((reason) => `- ${reason.message.replaceAll("\n", " ")}`),
  ].join("\n");
}

/** Returns undefined unless Interlock asks. */
export function readReason(reason = "") {
  const [first = "", ...lines] = reason.split("\n");
  const [, approvalId, until, digest] = headline.exec(first) ?? [];
  if (!approvalId || !until || !digest) return undefined;
  const pause = {
    approvalId,
    expiresAt: new Date(until),
    reasons: lines.filter((line) => line.startsWith("- ")).map((line) => line.slice(2)),
    hostAsks: lines.some((line) => line.startsWith(hostAsks)),
  };
  return { digest, pause };
}
