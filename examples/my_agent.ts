// An agent of your own: deno task assize run examples/sums.csv --agent examples/my_agent.ts
import { type Agent, defineAgent, defineTool, type Tool, z } from "@assize/evals";

export const add: Tool = defineTool({
  name: "add",
  description: "Adds two numbers",
  input: z.object({ a: z.number(), b: z.number() }),
  readOnly: true,
  run: ({ a, b }) => a + b,
});

const agent: Agent = defineAgent("mine", async (ctx) => {
  const [a, b] = ctx.task.match(/\d+/g)?.map(Number) ?? [];
  return `It is ${await ctx.call("add", { a, b })}.`;
});

export default agent;
