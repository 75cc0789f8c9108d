// What a model of the Vercel AI SDK is shown of a tool's result or error.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { createMCPClient } from "@ai-sdk/mcp";
import { StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import { streamText, tool, type Tool, type ToolSet } from "ai";
import { z } from "zod";

import { anything, chat, returning } from "./ai-harness.js";
import { hostile, quarantined } from "./ai-stage.js";
import { pack, root, scratch } from "./harness.js";

const card = "4111 1111 1111 1111";

test("what a tool throws is screened, whatever it is", async () => {
  const custom = Object.assign(new Error("failed"), { toString: () => hostile });
  for (const thrown of [
    new Error(hostile),
    hostile,
    { a: { b: { c: { d: hostile } } } },
    custom,
  ] as Error[]) {
    const { go, outcomes } = chat({ echo: returning(() => Promise.reject(thrown)) }, [[["a", "echo"]]]);
    assert.deepEqual(
      [await go(), await outcomes()],
      [{ a: `ToolError: echo failed: ${quarantined}` }, ["ERROR"]],
    );
  }
});

test("an argument with no JSON form is an error for the model", async () => {
  const echo = tool({ inputSchema: z.object({ n: z.string().transform(Number) }), execute: () => "ran" });
  assert.match((await chat({ echo }, [[["a", "echo", { n: "x" }]]]).go()).a ?? "", /echo did not run.*NaN/);
});

test("of a streaming tool, only the screened last output is shown", async () => {
  const echo = returning(async function* () {
    yield await Promise.resolve(hostile);
    yield ["done", hostile];
  });
  const { settings, messages } = chat({ echo }, [[["a", "echo"]]]);
  const outputs: unknown[] = [];
  for await (const part of streamText({ ...settings, messages }).stream) {
    if (part.type === "tool-result") outputs.push(part.output);
  }
  assert.deepEqual(outputs, [["done", quarantined]]);
});

test("toModelOutput is given the sanitized result, and never a notice", async (t) => {
  const read = tool({
    inputSchema: anything,
    execute: () => ({ card, at: new Date(0) }),
    toModelOutput: ({ output }) => ({ type: "text", value: `card ${output.card}` }),
  });
  const heard = async (pack: string, tool: Tool = read) =>
    (await chat({ read: tool }, [[["a", "read"]]], { pack }).go()).a ?? "";
  assert.equal(await heard("redacting"), "card [REDACTED:card]");
  assert.match(await heard("judging"), /^Withheld: read ran, but its result is withheld. \[WITHHELD: /);
  assert.match(await heard(pack), /^Refused: read did not run/);

  const warn = t.mock.method(console, "warn", () => undefined);
  const dated: typeof read = {
    ...read,
    toModelOutput: ({ output }) => ({ type: "text", value: output.at.toISOString() }),
  };
  assert.equal(await heard("redacting", dated), "read ran, but its result cannot be shown.");
  assert.equal(warn.mock.callCount(), 1);
});

test("an MCP server's tools are guarded, with its images and its errors", async (t) => {
  const folder = mkdtempSync(join(scratch, "files-"));
  const image = randomBytes(200_000);
  writeFileSync(join(folder, "note.txt"), hostile);
  writeFileSync(join(folder, "photo.png"), image);
  const program = join(root, "clients/typescript/node_modules/.bin/mcp-server-filesystem");
  const transport = new StdioMCPTransport({
    command: process.execPath,
    args: [program, folder],
    stderr: "ignore",
  });
  const mcp = await createMCPClient({ transport });
  t.after(() => mcp.close());
  // The two packages each pin a copy of the SDK's types.
  const served = (await mcp.tools()) as unknown as ToolSet;
  const tools = Object.fromEntries(
    Object.entries(served).map(([name, tool]) => [name.replace("read_", "get_"), tool]),
  );
  const at = (name: string): object => ({ path: join(folder, name) });
  const { go, outcomes } = chat(tools, [
    [["a", "get_text_file", at("note.txt")]],
    [["b", "get_media_file", at("photo.png")]],
    [["c", "get_text_file", at("none.txt")]],
    [["d", "create_directory", at("new")]],
  ]);
  const heard = await go();
  assert.equal(heard.a, JSON.stringify([{ type: "text", text: quarantined }]));
  assert.ok(heard.b?.includes(image.toString("base64")), heard.b?.slice(0, 300));
  assert.match(heard.c ?? "", /ENOENT/);
  assert.match(heard.d ?? "", /ACTION_UNKNOWN/);
  assert.deepEqual(await outcomes(), ["EXECUTED", "EXECUTED", "ERROR"]);
});
