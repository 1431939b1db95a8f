// What reports say of verdicts that are not of every case.
import { earlyCaveat } from "../../analysis/early/stops.ts";
import { gate, type GateRow, gateRows } from "../../analysis/gate.ts";
import { incompleteness } from "../../analysis/gate/evidence.ts";
import { DEFAULT_BY, type Labelled, VerdictTable } from "../../analysis/groups.ts";
import { sampleName } from "../../analysis/sample/design.ts";
import type { DataFrame } from "../../base/frame/data_frame.ts";
import { EARLY_STOP_COLUMN } from "../../record/trial/early_stop.ts";

/** Why some verdicts are not the whole of their runs, and what follows for their figures. */
export interface Shortfall extends Labelled {
  heading: "No pass rate" | "Estimated" | "Incomplete";
  problem: string;
}

/** The shortfall of each group that has one. */
export function shortfalls(verdicts: DataFrame, by: readonly string[] = DEFAULT_BY): Shortfall[] {
  const table = new VerdictTable(verdicts);
  return (table.has("planned_trials") ? table.groups(by) : []).flatMap((group) => {
    const problem = incompleteness(table, group);
    if (problem === null) return [];
    const partial = sampleName(table, group.cases) ? "Estimated" : "Incomplete";
    const heading = earlyCaveat(table, group.cases) ? "No pass rate" : partial;
    return { labels: group.labels, heading, problem };
  });
}

/** Whether a run ended before its last case. Its cases were chosen, so no rate of them is shown. */
export function stoppedEarly(verdicts: DataFrame): boolean {
  return verdicts.columns.includes(EARLY_STOP_COLUMN) &&
    shortfalls(verdicts).some(({ heading }) => heading === "No pass rate");
}

/** The rules that say how far such a run came, and what it showed. */
export function isOfDecision({ rule }: GateRow): boolean {
  return rule === "complete" || rule === "early_stop";
}

/** What such a run showed against a baseline, worked out again from its verdicts. */
export function earlyDecision(baseline: DataFrame, verdicts: DataFrame): GateRow[] {
  return gateRows(gate(verdicts, { baseline })).filter((row) => isOfDecision(row) || !row.passed);
}
