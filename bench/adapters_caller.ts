// The agent that adapters.ts runs both in its own process and in another.
import type { AgentContext } from "../src/harness/agent.ts";

export const CALLS = 20;

export default async function (ctx: AgentContext): Promise<string> {
  for (let a = 0; a < CALLS; a++) await ctx.call("add", { a, b: 1 });
  return "Done";
}
