// The ReAct agent on the bundled benchmark, with the model that `.ci/small-model PORT` serves:
// deno run -A bench/small_model.ts http://127.0.0.1:PORT/v1
import { evaluate, loadBenchmark, openaiCompatible, pl, react, summarize } from "@assize/evals";

const model = openaiCompatible({ baseURL: Deno.args[0], temperature: 0, maxTokens: 128 });
const { cases, tools, evaluators } = await loadBenchmark("react");
const verdicts = await evaluate(cases, react(model), evaluators, {
  tools,
  limits: { steps: 3 },
  concurrency: 1,
  store: false,
});

console.log(
  summarize(verdicts).select("n", "n_unknown", "pass_rate", "ci_low", "ci_high").toRecords(),
);
console.log(verdicts.getColumn("failure_class").valueCounts(true).toRecords());
console.log("Tool calls:", verdicts.getColumn("tool_calls").sum());
console.log("Passed:", verdicts.filter(pl.col("passed")).select("case_id", "answer").toRecords());
