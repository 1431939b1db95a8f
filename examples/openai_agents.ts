import { modelFetch } from "@assize/evals";
import { openaiAgent } from "@assize/evals/openai-agents";
import { Agent, OpenAIChatCompletionsModel } from "@openai/agents";
import OpenAI from "openai";
import { add, check } from "./sums.ts";

const client = new OpenAI({ fetch: modelFetch() });
const model = new OpenAIChatCompletionsModel(client, Deno.env.get("MODEL")!);
const agent = openaiAgent("openai-agents", (tools) => new Agent({ name: "Clerk", model, tools }));

await check(agent, [add]);
