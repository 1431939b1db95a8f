import { dirname } from "node:path";
import type { DataFrame, Series } from "nodejs-polars";
import type { ParsedCase } from "../case/to_cases.ts";
import { profileName } from "../harness/ablation.ts";
import type { Agent } from "../harness/agent.ts";
import type { Setup } from "../harness/setup.ts";
import { outlastingStrays } from "../harness/strays.ts";
import { trialId } from "../identity/hash.ts";
import type { JsonObject } from "../identity/json.ts";
import type { VersionBundle } from "../identity/version.ts";
import { InputError, messageOf, warn } from "../input/errors.ts";
import { openControls } from "../model/controls.ts";
import { automatic } from "../score/automatic.ts";
import type { Evaluator } from "../score/evaluator.ts";
import { Scorer } from "../score/scorer.ts";
import { decide } from "../score/verdict.ts";
import { createRedactor, type Redactor } from "../security/redact.ts";
import { writing } from "../store/files.ts";
import { Journal } from "../store/journal.ts";
import { DEFAULT_STORE, newSweep, trialManifest } from "../store/manifest.ts";
import type { NewManifest, RunWriter } from "../store/run_writer.ts";
import { auditRecords } from "../trial/audit.ts";
import type { ScoreRow, TrialRow, Verdict } from "../trial/trial.ts";
import { type Batch, reportStop, schedule } from "../work/schedule.ts";
import { environmentVersion } from "./environment_version.ts";
import { type Dataset, prepareRuns, toDataset } from "./experiment.ts";
import { codeVersions, datasetVersion, harnessVersion, runId, settingsOf } from "./identify.ts";
import { closeRuns, openRuns } from "./open_runs.ts";
import type { RunOptions } from "./options.ts";
import { produceTrial, type Run } from "./trial_row.ts";

/** What `sweep` and `evaluate` ask for. They differ in whether they score and in what they keep. */
export interface Order<Row> {
  cases: DataFrame;
  agents: readonly Agent[];
  /** Null to score nothing; undefined to let `expected` select. */
  evaluators: readonly Evaluator[] | null | undefined;
  /** `command` is for the command line: its arguments, which the manifest keeps for `repro`. */
  options: RunOptions & { command?: JsonObject };
  keep(trial: TrialRow, verdict: Verdict | undefined, planned: number): Row;
}

/** Where trials are run and scored: in this process, or on the workers of a queue. */
export interface Executor {
  /** Runs a trial. If it was scored in the same place, its scores come with it. */
  produce(run: Run, parsed: ParsedCase, batch: Batch): Promise<TrialRow>;
  score(
    trial: TrialRow,
    batch: Batch,
    earlier?: readonly ScoreRow[],
  ): ScoreRow[] | Promise<ScoreRow[]>;
  close?(): Promise<void>;
}

/** Runs every case in every run, and gives what was kept of each, run by run, with the user's columns. */
export async function execute<Row>(order: Order<Row>): Promise<{ rows: Row[]; columns: Series[] }> {
  const { agents, evaluators, options } = order;
  const environment = environmentVersion();
  const redactor = createRedactor(options);
  const controls = openControls(options);
  const dataset = toDataset(order.cases, redactor);
  const scorer = evaluators === null ? undefined : new Scorer(
    evaluators ?? automatic(dataset.cases.map((parsed) => parsed.case)),
    { controls, redactor, timeoutMs: options.evaluatorTimeoutMs },
  );
  try {
    const setups = await prepareRuns(dataset, agents, options, controls);
    await scorer?.prepare();
    const manifests = describeRuns(setups, dataset, {
      ...options,
      scorer,
      redactor,
      environment: await environment,
    });
    const executor: Executor = {
      produce: produceTrial,
      score: (...args) => scorer!.score(...args),
    };
    return await outlastingStrays(() =>
      runAll(order, { dataset, setups, manifests, scorer, redactor, executor })
    );
  } finally {
    await environment;
    if (Array.isArray(agents)) {
      await Promise.all([...new Set(agents)].map((agent) => agent?.close?.()));
    }
  }
}

function describeRuns(
  setups: readonly Setup[],
  { cases }: Dataset,
  context: Order<unknown>["options"] & {
    scorer?: Scorer;
    redactor: Redactor;
    environment: VersionBundle["environment"];
  },
): NewManifest[] {
  const { benchmark = "default", label = null, scorer, redactor, environment, command } = context;
  const dataset = datasetVersion(cases);
  const sweep = newSweep();
  const seen = new Set<string>();
  const clean = (value: JsonObject): JsonObject => JSON.parse(redactor.json(JSON.stringify(value)));
  return setups.map((setup) => {
    const code = codeVersions(setup, scorer?.ids ?? []);
    const versions: VersionBundle = {
      ...code,
      harness: harnessVersion(setup),
      benchmark,
      dataset,
      environment,
    };
    const { seed, agent: { name: agent, model } } = setup;
    const names = {
      benchmark,
      agent,
      model: model?.name ?? null,
      ablation: profileName(setup.profile),
      seed,
    };
    const key = JSON.stringify(names);
    if (seen.has(key)) {
      throw new InputError(
        `Cannot run: agent "${agent}" would run twice with one model, ablation and seed, and the two ` +
          "could not be told apart. Give each agent a name of its own",
      );
    }
    seen.add(key);
    return {
      run_id: runId(setup, versions),
      label,
      ...names,
      sweep,
      planned_trials: cases.length,
      versions,
      settings: clean(settingsOf(setup)),
      command: command && clean(command),
      scorings: scorer ? [[...scorer.ids]] : [],
    };
  });
}

interface Prepared {
  dataset: Dataset;
  setups: readonly Setup[];
  manifests: readonly NewManifest[];
  scorer: Scorer | undefined;
  redactor: Redactor;
  executor: Executor;
}

async function runAll<Row>(
  { options, keep }: Order<Row>,
  prepared: Prepared,
): Promise<{ rows: Row[]; columns: Series[] }> {
  const { dataset: { cases, columns }, setups, manifests, scorer, redactor, executor } = prepared;
  const { store = DEFAULT_STORE, resume = false } = options;
  using observer = observe(options);
  const writers: RunWriter[] = store === false ? [] : await openRuns(store, manifests, resume);
  const runs = setups.map((setup, index): Run => {
    const manifest = writers[index]?.run.manifest ??
      { ...manifests[index], attempt: uniqueAttempt() };
    return { setup, identity: manifest, manifestJson: trialManifest(manifest), redactor };
  });
  const own = columns.map((series) => [series.name, series.toArray() as unknown[]] as const);
  const kept: (Row | undefined)[] = new Array(runs.length * cases.length).fill(undefined);

  // Case by case across the runs, so that a stop or a provider's bad hour falls on all runs alike.
  const work = async (index: number, batch: Batch): Promise<void> => {
    const runIndex = index % runs.length, caseIndex = (index - runIndex) / runs.length;
    const run = runs[runIndex],
      writer: RunWriter | undefined = writers[runIndex],
      parsed = cases[caseIndex];
    let stored = resume
      ? writer.read(trialId(run.identity.run_id, run.identity.attempt, parsed.case.id))
      : undefined;
    if (stored?.trial.failure_class === "INFRASTRUCTURE_FAILURE") stored = undefined;
    const trial = stored?.trial ?? await executor.produce(run, parsed, batch);
    if (!stored) {
      writer?.addTrial(
        trial,
        own.length > 0
          ? Object.fromEntries(own.map(([name, cells]) => [name, cells[caseIndex]]))
          : undefined,
      );
    }
    let scores: ScoreRow[] = [];
    let verdict: Verdict | undefined;
    if (scorer) {
      const scoring = executor.score(trial, batch, stored?.scores);
      scores = scoring instanceof Promise ? await scoring : scoring;
      const isNew = stored === undefined || scores.some((row) => !stored.scores.includes(row));
      if (isNew && trial.failure_class !== "INFRASTRUCTURE_FAILURE") {
        writer?.addScores(trial.trial_id, scores);
      }
      verdict = decide(trial, scores, scorer.ids);
    }
    writer?.settle(
      trial.trial_id,
      verdict?.passed ?? (stored && !scorer ? undefined : null),
      caseIndex,
    );
    kept[runIndex * cases.length + caseIndex] = keep(trial, verdict, cases.length);
    if (!stored) observer.hear(trial, scores);
  };

  try {
    const stop = await schedule(kept.length, work, { ...options, noun: "trials" });
    const positions = kept.flatMap((row, index) => row === undefined ? [] : index % cases.length);
    if (stop) {
      for (const writer of writers) writer.run.manifest.stopped = redactor.text(stop.message);
      const rest = store === false ? "" : "; resume to run the rest";
      reportStop(stop, `${positions.length} of ${kept.length} trials are done${rest}`, options);
    }
    return {
      rows: kept.filter((row) => row !== undefined),
      columns: columns.map((series) => series.gather(positions)),
    };
  } finally {
    closeRuns(writers);
  }
}

/** Far above any stored attempt, and unlike any other unstored one. */
function uniqueAttempt(): number {
  return 2 ** 40 + Math.floor(Math.random() * 2 ** 50);
}

/** Passes each finished trial to the audit log and to `onTrial`, which cannot fail a run. */
function observe(
  { audit, onTrial }: RunOptions,
): Disposable & { hear(trial: TrialRow, scores: ScoreRow[]): void } {
  if (audit !== undefined) {
    writing(audit, () => Deno.mkdirSync(dirname(audit), { recursive: true }));
  }
  const log = audit === undefined ? undefined : Journal.open(audit);
  let warned = false;
  const complain = (error: unknown): void => {
    if (!warned) warn(`onTrial failed: ${messageOf(error)}`);
    warned = true;
  };
  return {
    hear(trial, scores): void {
      log?.append(auditRecords(trial));
      if (onTrial) Promise.try(onTrial, trial, scores).catch(complain);
    },
    [Symbol.dispose]: () => log?.close(),
  };
}
