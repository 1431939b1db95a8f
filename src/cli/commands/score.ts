import { loadBenchmark } from "../../benchmark/load_benchmark.ts";
import type { Case } from "../../case/case.ts";
import { readVerdicts } from "../../run/load_run.ts";
import { automatic } from "../../score/automatic.ts";
import { scoreStored } from "../../score/score_stored.ts";
import { readTrials } from "../../store/read_run.ts";
import { findRuns, openRun } from "../../store/runs.ts";
import type { StopError } from "../../work/errors.ts";
import { EVALUATOR_FLAGS, exportedEvaluators, loadCode, namedEvaluators } from "../code.ts";
import type { Command } from "../command.ts";
import { CONTROL_FLAGS, controlOptions } from "../experiment.ts";
import { printVerdicts } from "../verdicts.ts";

/** `assize score`. */
export const command: Command = {
  usage: "[RUN]",
  arity: [0, 1],
  flags: {
    ...EVALUATOR_FLAGS,
    benchmark: { value: "NAME|FILE", help: "Score with this benchmark's evaluators" },
    resume: { help: "Keep the scores that these evaluators have already given" },
    ...CONTROL_FLAGS,
  },
  async run(args): Promise<number> {
    const runs = await findRuns(args.positionals[0] ?? "latest", args.store);
    const code = await loadCode(args);
    const texts = new Set<string>();
    for (const run of runs) {
      for await (const { trial } of readTrials(run)) texts.add(trial.case_json);
    }
    const cases = [...texts].map((json): Case => JSON.parse(json));
    const benchmark = args.has("benchmark")
      ? await loadBenchmark(args.text("benchmark")!, code)
      : undefined;
    const exported = exportedEvaluators(code);
    const evaluators = await namedEvaluators(args, code, cases) ?? benchmark?.evaluators ??
      (exported.length > 0 ? exported : automatic(cases));
    let stop: StopError | undefined;
    await scoreStored(runs, evaluators, {
      ...code.options,
      ...controlOptions(args),
      resume: args.has("resume"),
      onStop: (told) => stop = told,
    });
    const scored = await Promise.all(runs.map(({ id }) => openRun(id, args.store)));
    const exit = printVerdicts(args, await readVerdicts(scored), stop);
    args.say(
      `Scored by ${
        evaluators.map(({ name }) => name).join(", ") || "no evaluator"
      }. Earlier scores are kept.`,
    );
    return exit;
  },
};
