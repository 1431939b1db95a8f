import { modelFetch, z } from "@assize/evals";
import { langgraph } from "@assize/evals/langgraph";
import { tool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { check } from "./sums.ts";

const add = tool(({ a, b }) => a + b, {
  name: "add",
  description: "Adds two numbers",
  schema: z.object({ a: z.number(), b: z.number() }),
});
const llm = new ChatOpenAI({
  model: Deno.env.get("MODEL"),
  configuration: { fetch: modelFetch() },
});
const graph = createReactAgent({ llm, tools: [add] });

await check(langgraph("langgraph", graph));
