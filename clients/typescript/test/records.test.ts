// What a model gets in a pack that labels, withholds and redacts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";

import { ToolError, Withheld } from "../src/index.js";
import { Server } from "./harness.js";

const client = (await Server.start()).client();
const pack = "records";
const card = "4111 1111 1111 1111";

test("a withheld result is the server's notice for a model, and an error for a program", async () => {
  const run = await client.start({ pack });
  const listStaff = (): object[] => [{ name: "DE89370400440532013000" }];
  const notice = "[WITHHELD: the result is withheld: rule bank keeps it from the model; ask for less]";
  assert.equal(await run.tool(listStaff, { name: "list_staff" })(), notice);
  await assert.rejects(run.call("list_staff", listStaff), Withheld);
});

test("a card in the cause of an error is redacted too", async () => {
  const run = await client.start({ pack });
  const cause = new Error(`declined ${card}`);
  for (const failure of [new Error("it failed", { cause }), new AggregateError([cause], "all failed")]) {
    await assert.rejects(
      run.call("read", () => Promise.reject(failure)),
      (error) =>
        error instanceof ToolError &&
        error.message.includes("declined [REDACTED:card]") &&
        !inspect(error).includes(card),
    );
  }
});

test("added evidence brings its label", async () => {
  const run = await client.start({ pack });
  await run.addEvidence([], { payload: { pages: [{ title: "News" }] } });
  assert.equal(run.labels.get("web")?.source, "WEB");
});
