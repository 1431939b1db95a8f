import { denoAgent } from "@assize/evals";
import { add, check } from "./sums.ts";

await check(denoAgent("isolated", new URL("isolated_agent.ts", import.meta.url)), [add]);
