import { randomUUID } from "node:crypto";

/**
 * A UUIDv7 as 32 hex digits: the time in milliseconds, then 74 random bits.
 *
 * The time puts new ids side by side in the ledger's index, where random ones would each dirty a page.
 * The random bits keep apart agents that share one identity.
 */
export function requestId(): string {
  const time = Date.now().toString(16).padStart(12, "0");
  // After the digit that gives the version, a UUIDv4 and a UUIDv7 are alike.
  const random = randomUUID().replaceAll("-", "").slice(13);
  return `${time}7${random}`;
}
