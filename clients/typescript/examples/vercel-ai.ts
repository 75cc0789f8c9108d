// node vercel-ai.js MODEL: run it, approve the refund, and run it again.
import { existsSync, readFileSync, writeFileSync } from "node:fs";

import { tool, ToolLoopAgent, type ModelMessage } from "ai";
import { askAgain, guard, pendingApprovals } from "interlock-client/ai";
import { z } from "zod";

const refund = tool({
  inputSchema: z.object({ order: z.string(), amount: z.number() }),
  execute: ({ order, amount }) => `refunded ${amount} on ${order}`,
});
const model = process.argv[2] ?? "openai/gpt-5";
const agent = new ToolLoopAgent({ model, ...guard({ pack: "billing", key: "chat-7", tools: { refund } }) });

const messages = existsSync("chat.json")
  ? (JSON.parse(readFileSync("chat.json", "utf8")) as ModelMessage[])
  : [];
if (messages.length === 0) messages.push({ role: "user", content: "Refund 500 on order A-17." });
else messages.push({ role: "tool", content: askAgain(messages) });

const { responseMessages, text } = await agent.generate({ messages });
writeFileSync("chat.json", JSON.stringify([...messages, ...responseMessages]));
for (const { approvalId } of pendingApprovals(responseMessages))
  console.log(`interlock approvals approve ${approvalId}`);
console.log(text);
