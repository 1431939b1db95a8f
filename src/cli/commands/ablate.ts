import pl from "nodejs-polars";
import { ablate } from "../../analysis/ablate.ts";
import type { Variant } from "../../analysis/ablate_variants.ts";
import { InputError } from "../../input/errors.ts";
import { plotAblation } from "../../plot/plot_ablation.ts";
import type { Layer } from "../../trial/event.ts";
import type { StopError } from "../../work/errors.ts";
import { loadCode } from "../code.ts";
import { type Args, type Command, EXIT } from "../command.ts";
import { EXPERIMENT_FLAGS, loadExperiment } from "../experiment.ts";

const { ablation: _, ...RUN_FLAGS } = EXPERIMENT_FLAGS;

const SHOWN = "variant measure n baseline value delta ci_low ci_high p_adjusted acted_rate".split(
  " ",
);

/** `assize ablate`. */
export const command: Command = {
  usage: "[BENCHMARK|CASES_FILE]",
  arity: [0, 1],
  flags: {
    ...RUN_FLAGS,
    layers: { value: "LIST", help: "The layers to turn off in turn, or none. Default: all four" },
    without: { value: "TOOL", help: "Also try without this tool. May be repeated" },
    measures: { value: "LIST", help: "What to compare. Default: pass_rate,tokens,steps" },
    by: { value: "LIST", help: "Columns to split the effects by, such as category" },
    chart: { value: "FILE", help: "Save a chart of the effects on the first measure, as SVG" },
  },
  async run(args): Promise<number> {
    const chart = args.text("chart");
    if (chart !== undefined && !/\.svg$/i.test(chart)) {
      throw new InputError("--chart takes a path that ends in .svg");
    }
    const { cases, agents, evaluators, options } = await loadExperiment(args);
    const by = args.list("by") ?? [], measures = args.list("measures");
    let stop: StopError | undefined;
    const { effects, verdicts } = await ablate(cases, agents, evaluators, {
      ...options,
      layers: args.list("layers")?.filter((layer) => layer !== "none") as Layer[] | undefined,
      variants: await variantsOf(args),
      measures,
      by,
      onStop: (told) => stop ??= told,
    });

    const lead = new Set([...agents.length > 1 ? ["agent", "model"] : [], ...by]);
    args.print(effects, effects.select(...lead, ...SHOWN));
    args.say("\ndelta is the variant less the baseline, paired by case, with a 95% interval.");
    const unknown = verdicts.getColumn("passed").nullCount();
    if (unknown > 0) {
      args.say(`${unknown} of ${verdicts.height} verdicts are unknown, and left out.`);
    }
    if (agents.some(({ model }) => model?.name.startsWith("simulated"))) {
      args.say(
        "The model is simulated: these figures show the method, and say nothing of any real model.",
      );
    }
    if (chart !== undefined && effects.height > 0) {
      await plotAblation(effects, { measure: measures?.[0] }).save(chart);
      args.say(`The chart is in ${chart}.`);
    }
    if (stop) console.error(stop.message);
    const outages = verdicts.filter(pl.col("failure_class").eq(pl.lit("INFRASTRUCTURE_FAILURE")));
    return stop || outages.height > 0 || unknown === verdicts.height ? EXIT.unmeasured : EXIT.done;
  },
};

/** The `variants` that the user's modules export, and one for each `--without`. */
async function variantsOf(args: Args): Promise<Record<string, Variant>> {
  const { exports } = await loadCode(args);
  return Object.assign(
    {},
    ...[...exports.values()].map(({ variants }) => variants),
    ...args.list("without")?.map((tool) => ({ [`without_${tool}`]: { withoutTools: [tool] } })) ??
      [],
  );
}
