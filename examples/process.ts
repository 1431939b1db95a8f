import { processAgent } from "@assize/evals";
import { add, check } from "./sums.ts";

const agent = processAgent("process", ["python3", "process_agent.py"], {
  cwd: import.meta.dirname,
});
await check(agent, [add]);
