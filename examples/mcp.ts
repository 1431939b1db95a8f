import { defineAgent } from "@assize/evals";
import { mcpTools } from "@assize/evals/mcp";
import answer from "./isolated_agent.ts";
import { check } from "./sums.ts";

await using tools = await mcpTools({
  command: Deno.execPath(),
  args: ["run", "--allow-env", "mcp_server.ts"],
  cwd: import.meta.dirname,
});
await check(defineAgent("mcp", answer), tools);
