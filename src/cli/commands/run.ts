import pl from "nodejs-polars";
import type { DataFrame } from "../../frame/data_frame.ts";
import { InputError } from "../../input/errors.ts";
import { plotPassRate } from "../../plot/plot_pass_rate.ts";
import { evaluate } from "../../run/evaluate.ts";
import type { Provenance } from "../../run/options.ts";
import { newSweep } from "../../store/manifest.ts";
import type { StopError } from "../../work/errors.ts";
import type { Command } from "../command.ts";
import {
  DEFAULT_TARGET,
  type Experiment,
  EXPERIMENT_FLAGS,
  loadExperiment,
} from "../experiment.ts";
import { FILE_FLAGS } from "../file_flags.ts";
import { printVerdicts } from "../verdicts.ts";

/** The flags that `repro` needs, to load the same code and cases again. */
const KEPT = [
  "agent",
  "model",
  "module",
  "category",
  "tag",
  "id",
  "limit",
  "replay",
  "cache",
  "strict-cache",
  ...Object.keys(FILE_FLAGS),
];

/** `assize run`. */
export const command: Command = {
  usage: "[BENCHMARK|CASES_FILE]...",
  arity: [0, Infinity],
  flags: {
    ...EXPERIMENT_FLAGS,
    chart: { value: "FILE", help: "Save a chart of the pass rates, as SVG" },
  },
  async run(args): Promise<number> {
    const chart = args.text("chart");
    if (chart !== undefined && !/\.svg$/i.test(chart)) {
      throw new InputError("--chart takes a path that ends in .svg");
    }
    const targets = args.positionals.length > 0 ? args.positionals : [DEFAULT_TARGET];
    const experiments: Experiment[] = [];
    for (const target of targets) experiments.push({ ...await loadExperiment(args, target) });
    const flags = Object.fromEntries(
      KEPT.filter((flag) => args.has(flag)).map((flag) => [flag, args.all(flag)]),
    );
    const sweep = newSweep();
    const frames: DataFrame[] = [];
    // After a stop, the later targets are still entered in the store, so that they show as unrun.
    let stop: StopError | undefined;
    for (const [index, { cases, agents, evaluators, options }] of experiments.entries()) {
      const provenance: Provenance = { sweep, command: { target: targets[index], flags } };
      frames.push(
        await evaluate(cases, agents, evaluators, {
          ...options,
          ...provenance,
          signal: stop ? AbortSignal.abort() : options.signal,
          onStop: (told) => stop ??= told,
        }),
      );
    }
    const verdicts = pl.concat(frames, { how: "diagonal" });
    const code = printVerdicts(args, verdicts, stop);
    args.say(`Stored in ${args.store}, as "${args.text("label") ?? "latest"}".`);
    if (chart !== undefined) {
      const byCategory = verdicts.getColumn("category").nullCount() === 0 && targets.length === 1 &&
        experiments[0].agents.length === 1 && !args.has("ablation");
      await plotPassRate(
        verdicts,
        byCategory ? { by: ["benchmark", "agent", "model", "category"] } : {},
      ).save(chart);
      args.say(`The chart is in ${chart}.`);
    }
    return code;
  },
};
