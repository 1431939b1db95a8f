// Five patterns on their benchmarks × 6 profiles × 5 seeds, with the simulated model, scored and
// stored, against as many trials of the overhead workload. Both are timed as whole processes.
import { fileURLToPath } from "node:url";
import { builtinAgent, evaluate, loadBenchmark, simulatedModel } from "../mod.ts";

const PATTERNS = ["react", "plan-execute", "supervisor", "swarm", "map-reduce"];
const PROFILES = [
  "full",
  "no_verification",
  "no_retry",
  "no_tool_validation",
  "no_context_optimization",
  "none",
] as const;
const SEEDS = [1, 2, 3, 4, 5];
const ROUNDS = 5;
const TARGET = 5;

/** Runs the sweep, and prints how many trials got a verdict. */
async function runSweep(store: string): Promise<void> {
  let known = 0;
  for (const name of PATTERNS) {
    const { cases, evaluators, ...benchmark } = await loadBenchmark(name);
    const agent = builtinAgent(benchmark.agent, simulatedModel(cases));
    const options = { ...benchmark, ablations: PROFILES, seeds: SEEDS, store };
    const verdicts = await evaluate(cases, agent, evaluators, options);
    if (verdicts.getColumn("passed").nullCount() > 0) throw new Error(`${name} has unknowns`);
    known += verdicts.height;
  }
  console.log(known);
}

/** Times a script that stores its trials in the folder that is its last argument. */
async function time(script: string, ...args: string[]): Promise<{ ms: number; output: string }> {
  const store = await Deno.makeTempDir({ prefix: "assize-bench-" });
  try {
    const path = fileURLToPath(new URL(script, import.meta.url));
    const command = new Deno.Command(Deno.execPath(), {
      args: ["run", "-A", path, ...args, store],
    });
    const start = performance.now();
    const { success, stdout, stderr } = await command.output();
    const ms = performance.now() - start;
    if (!success) throw new Error(new TextDecoder().decode(stderr));
    return { ms, output: new TextDecoder().decode(stdout).trim() };
  } finally {
    await Deno.remove(store, { recursive: true });
  }
}

async function compareWithOverhead(): Promise<void> {
  // The least of several rounds, taken in turn, so that a busy moment falls on neither alone.
  let sweep = Infinity, overhead = Infinity, trials = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const { ms, output } = await time("./sweep.ts");
    trials = Number(output);
    sweep = Math.min(sweep, ms);
    overhead = Math.min(overhead, (await time("./overhead/assize.ts", output)).ms);
  }
  const line = (name: string, ms: number): string =>
    `${name}: ${trials} trials in ${ms.toFixed(0)} ms, ${(1000 * ms / trials).toFixed(0)} µs each`;
  console.log(line("sweep (simulated model)", sweep));
  console.log(line("overhead workload", overhead));
  console.log(`ratio: ${(sweep / overhead).toFixed(2)} (target: at most ${TARGET})`);
}

await (Deno.args.length > 0 ? runSweep(Deno.args[0]) : compareWithOverhead());
