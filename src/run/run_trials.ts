import type { Series } from "nodejs-polars";
import type { ParsedCase } from "../case/to_cases.ts";
import type { Outcome } from "../harness/run_trial.ts";
import type { Setup } from "../harness/setup.ts";
import { trialId } from "../identity/hash.ts";
import type { Scorer } from "../score/scorer.ts";
import { closeRuns, decide } from "../score/verdict.ts";
import type { Redactor } from "../security/redact.ts";
import { DEFAULT_STORE, trialManifest } from "../store/manifest.ts";
import type { StoredTrial } from "../store/read_run.ts";
import type { NewManifest, RunWriter } from "../store/run_writer.ts";
import type { ScoreRow, TrialRow, Verdict } from "../trial/trial.ts";
import { type Batch, reportStop, schedule } from "../work/schedule.ts";
import { observe } from "./observe.ts";
import { openRuns } from "./open_runs.ts";
import type { RunOptions } from "./options.ts";
import type { Dataset } from "./prepare_runs.ts";
import { type Run, timestamp, toTrialRow } from "./trial_row.ts";

/** Picks what is to stay in memory of a finished trial. */
export type Keep<Row> = (trial: TrialRow, verdict: Verdict | undefined, planned: number) => Row;

/** What was kept of each finished trial, run by run, and the user's own columns to go with it. */
export interface Kept<Row> {
  rows: Row[];
  columns: Series[];
}

/** Runs that have been checked, and what is to be done with their trials. */
export interface Plan<Row> {
  dataset: Dataset;
  setups: readonly Setup[];
  manifests: readonly NewManifest[];
  scorer: Scorer | undefined;
  redactor: Redactor;
  keep: Keep<Row>;
  /** Runs a trial, in this process or on a worker. */
  runTrial(setup: Setup, parsed: ParsedCase, batch: Batch): Promise<Outcome>;
}

/** Runs, stores and scores each trial that is not stored already. */
export async function runTrials<Row>(plan: Plan<Row>, options: RunOptions): Promise<Kept<Row>> {
  const { dataset: { cases, columns }, manifests, scorer, redactor } = plan;
  const { store = DEFAULT_STORE, resume = false } = options;
  const own = columns.map((series) => [series.name, series.toArray() as unknown[]] as const);
  const ownAt = (row: number): Record<string, unknown> | undefined =>
    own.length === 0
      ? undefined
      : Object.fromEntries(own.map(([name, cells]) => [name, cells[row]]));
  using observer = observe(options);
  const writers = store === false ? [] : await openRuns(store, manifests, resume);
  const runs = plan.setups.map((setup, index): Run => {
    const manifest = writers[index]?.run.manifest ??
      { ...manifests[index], attempt: uniqueAttempt() };
    return { setup, identity: manifest, manifestJson: trialManifest(manifest), redactor };
  });
  const kept = new Array<Row | undefined>(runs.length * cases.length).fill(undefined);

  // Case by case across the runs, so that a stop or a provider's bad hour falls on all runs alike.
  const work = async (index: number, batch: Batch): Promise<void> => {
    const runIndex = index % runs.length, row = (index - runIndex) / runs.length;
    const run = runs[runIndex], parsed = cases[row];
    const writer: RunWriter | undefined = writers[runIndex];
    const stored = resume ? reusable(writer, parsed) : undefined;
    const startedAt = timestamp();
    const known = stored
      ? { trial: stored.trial, earlier: stored.scores }
      : toTrialRow(run, parsed, await plan.runTrial(run.setup, parsed, batch), startedAt);
    const { trial } = known;
    if (!stored) writer?.addTrial(trial, ownAt(row));
    let scores: ScoreRow[] = [];
    let verdict: Verdict | undefined;
    if (scorer) {
      const scoring = scorer.score(trial, batch, known);
      scores = scoring instanceof Promise ? await scoring : scoring;
      const anyNew = stored === undefined || scores.some((score) => !stored.scores.includes(score));
      if (anyNew) writer?.addScores(trial, scores);
      verdict = decide(trial, scores, scorer.ids);
    }
    writer?.settle(
      trial.trial_id,
      row,
      stored ? verdict?.passed : (verdict ?? decide(trial, [], [])).passed,
    );
    kept[runIndex * cases.length + row] = plan.keep(trial, verdict, cases.length);
    if (!stored) observer.hear(trial, scores);
  };

  try {
    const stop = await schedule(kept.length, work, { ...options, noun: "trials" });
    const rows = kept.filter((row) => row !== undefined);
    if (stop && rows.length < kept.length) {
      for (const writer of writers) writer.run.manifest.stopped = redactor.text(stop.message);
      const rest = store === false ? "" : "; resume to run the rest";
      reportStop(stop, `${rows.length} of ${kept.length} trials are done${rest}`, options);
    }
    const caseRows = own.length === 0
      ? []
      : kept.flatMap((row, index) => row === undefined ? [] : index % cases.length);
    return {
      rows,
      columns: columns.map((series) =>
        rows.length === 0 ? series.slice(0, 0) : series.gather(caseRows)
      ),
    };
  } finally {
    closeRuns(writers);
  }
}

/** The stored trial of a case, unless it is an outage, which a resume does again. */
function reusable(writer: RunWriter, parsed: ParsedCase): StoredTrial | undefined {
  const { run_id, attempt } = writer.run.manifest;
  const stored = writer.read(trialId(run_id, attempt, parsed.case.id));
  return stored?.trial.failure_class === "INFRASTRUCTURE_FAILURE" ? undefined : stored;
}

/** Far above any stored attempt, and unlike any other unstored one. */
function uniqueAttempt(): number {
  return 2 ** 40 + Math.floor(Math.random() * 2 ** 50);
}
