import { nodeAgent } from "@assize/evals";
import { add, check } from "./sums.ts";

await check(nodeAgent("node", new URL("node_project/agent.js", import.meta.url)), [add]);
