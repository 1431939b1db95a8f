// The cases and the tool that the adapters' examples share.
import { type Agent, defineTool, evaluate, summarize, toCases, type Tool, z } from "@assize/evals";

export const add: Tool = defineTool({
  name: "add",
  description: "Adds two numbers",
  input: z.object({ a: z.number(), b: z.number() }),
  run: ({ a, b }) => a + b,
});

const expected = { answer: { type: "numeric", value: 5 }, required_tools: ["add"] };
const cases = toCases([
  { id: "plain", task: "What is 2 + 3?", expected },
  { id: "outage", task: "What is 2 + 3?", expected, faults: [{ tool: "add" }] },
]);

/** Evaluates an agent on two cases, in one of which `add` fails once, and prints the result. */
export async function check(agent: Agent, tools: Tool[] = []): Promise<void> {
  const verdicts = await evaluate(cases, agent, undefined, { tools, store: false });
  console.log(summarize(verdicts).select("agent", "n", "pass_rate").toString());
}
