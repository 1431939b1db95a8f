import type { DataFrame } from "nodejs-polars";
import { columnsBy } from "../analysis/groups.ts";
import { summarize, type Summary } from "../analysis/summarize.ts";
import { column, toRows, toSeries } from "../frame/columns.ts";
import { formatCell } from "../frame/display.ts";
import type { VerdictRow } from "../trial/trial.ts";
import { type Chart, toChart } from "./chart.ts";
import { curveKeys, curvePlot } from "./curves.ts";
import {
  type GroupedChartOptions,
  hasColumn,
  nameGroups,
  naturally,
  simulatedNotice,
} from "./groups.ts";
import { span } from "./rows.ts";
import { counted, fit, percent, widest } from "./text.ts";

/** The options of {@link plotTrend}. */
export interface TrendChartOptions extends GroupedChartOptions {
  /** The column whose values are the points in time. Default: a run's label, or else the run. */
  over?: string;
}

/** One place along the x axis. */
interface Occasion {
  key: string;
  name: string;
  start: string;
}

const PLACE = "trend_place";

function occasions(verdicts: DataFrame, over: string | undefined): Occasion[] {
  const starts = hasColumn(verdicts, "started_at")
    ? column<string | null>(verdicts, "started_at")
    : [];
  if (over !== undefined) {
    columnsBy(verdicts, over);
    return column(verdicts, over).map(formatCell).map((key, i) => ({
      key,
      name: key,
      start: starts[i] ?? "",
    }));
  }
  return toRows<VerdictRow>(verdicts, "verdicts", ["label", "run_id", "attempt"]).map((row, i) => {
    const start = starts[i] ?? "";
    const name = row.label ?? (start.slice(5, 16).replace("T", " ") || row.run_id.slice(0, 8));
    return { key: row.label ?? `${row.run_id}-${row.attempt}`, name, start };
  });
}

/**
 * The pass rate over past runs, in the order in which they started. Runs that share a label, such
 * as the seeds of one sweep, make one point.
 *
 * @example
 * ```ts
 * import { pl, plotTrend } from "@assize/evals";
 * const verdicts = pl.DataFrame({ release: ["v1", "v2"], case_id: ["a", "a"], passed: [false, true] });
 * await plotTrend(verdicts, { over: "release" }).svg();
 * ```
 */
export function plotTrend(verdicts: DataFrame, options: TrendChartOptions = {}): Chart {
  const by = columnsBy(verdicts, options.by).filter((name) =>
    name !== options.over && hasColumn(verdicts, name)
  );
  const ofRows = occasions(verdicts, options.over);
  const ordered = [...Map.groupBy(ofRows, ({ key }) => key).values()]
    .map((rows) => rows.reduce((first, row) => row.start < first.start ? row : first))
    .sort((a, b) => naturally(a.start, b.start) || naturally(a.name, b.name));
  const places = new Map(ordered.map(({ key }, place) => [key, place]));
  const placed = verdicts.withColumn(
    toSeries(PLACE, "int", ofRows.map(({ key }) => places.get(key))),
  );
  const table = summarize(placed, { by: [...by, PLACE] });
  const { labels, shared } = nameGroups(table, by);
  const points = toRows<Summary & { [PLACE]: number }>(table, "summaries", [
    PLACE,
    "n",
    "pass_rate",
    "ci_low",
    "ci_high",
  ])
    .map(({ [PLACE]: x, n, pass_rate: rate, ci_low: low, ci_high: high }, i) => {
      const title = `${ordered[x].name}: ${percent(rate, 1)} (${span(low, high)}) over ${
        counted(n, "case")
      }`;
      return { group: labels[i], x, rate, low, high, title };
    });
  return toChart({
    title: "Pass rate over runs",
    subtitle: shared,
    notice: simulatedNotice(verdicts),
    caption: "Bars are 95% confidence intervals.",
    legend: curveKeys(points),
    empty: points.length === 0,
    draw: (Plot, width) =>
      curvePlot(Plot, width, points, (panel) => {
        const names = ordered.map(({ name }) => fit(name, 72));
        const inset = Math.max(16, widest(names) / 2 - 8);
        const every =
          Math.ceil((names.length - 1) * (widest(names) + 12) / (0.9 * panel - 2 * inset)) || 1;
        return {
          label: "Runs, from the oldest to the latest",
          inset,
          ticks: [...names.keys()].filter((place) => (names.length - 1 - place) % every === 0),
          tickFormat: (place: number) => names[place],
        };
      }),
  }, options);
}
