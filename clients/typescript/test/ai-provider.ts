// Imported before examples/vercel-ai.ts, this gives it the model "scripted".

import { customProvider } from "ai";

import { scripted } from "./ai-model.js";

globalThis.AI_SDK_DEFAULT_PROVIDER = customProvider({
  languageModels: { scripted: scripted([[["a", "refund", { order: "A-17", amount: 500 }]]]) },
});
