// The overhead workload: case i sums i and i + 1 with three trivial tool calls and three checks,
// stored to disk. Arguments: CASES STORE [full | wait | large] [QUEUE_URL].
import { evaluate, pl } from "../../mod.ts";
import { workload } from "./workload.ts";

const [count, store, mode = "", queue] = Deno.args;
const { cases, agent, evaluators, options } = workload(Number(count), mode);
const verdicts = await evaluate(cases, agent, evaluators, {
  ...options,
  store,
  ...queue && { queue, concurrency: undefined },
});
const passed = verdicts.filter(pl.col("passed")).height;
if (passed !== Number(count)) throw new Error(`${passed} of ${count} passed`);
