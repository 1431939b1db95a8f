import { join } from "node:path";
import { TRIAL_COLUMNS } from "../../base/frame/schemas.ts";
import { isObject, tryParseJson } from "../../base/identity/json.ts";
import { pauses } from "../../base/runtime/event_loop.ts";
import { readRange } from "../../base/runtime/files.ts";
import { EARLY_STOP_COLUMN, stopCells } from "../trial/early_stop.ts";
import type { ScoreRow, TrialRow } from "../trial/trial.ts";
import { damaged } from "./journal.ts";
import { trialManifest } from "./manifest.ts";
import { LazyFile } from "./open_files.ts";
import type { StoredRun } from "./runs.ts";
import { keyOf, type Place, readPlaces, SCORES_FILE, TRIALS_FILE } from "./trial_index.ts";

/** A stored trial, with the scores of the run's current evaluators. */
export interface StoredTrial {
  /** It also holds the user's own columns, which {@link ownColumns} picks out. */
  trial: TrialRow;
  scores: ScoreRow[];
}

const decoder = new TextDecoder();

/** Reads single trials of a run, by their places. */
export class RunReader implements Disposable {
  readonly #run: StoredRun;
  readonly #manifestJson: string;
  readonly #stopCell: ((caseId: string) => string) | undefined;
  readonly #trials: LazyFile;
  readonly #scores: LazyFile;

  constructor(run: StoredRun) {
    this.#run = run;
    this.#manifestJson = trialManifest(run.manifest);
    this.#stopCell = run.manifest.early_stop && stopCells(run.manifest.early_stop);
    this.#trials = new LazyFile(join(run.dir, TRIALS_FILE), "r");
    this.#scores = new LazyFile(join(run.dir, SCORES_FILE), "r");
  }

  read(place: Place): StoredTrial {
    const { label, scorings, traffic } = this.#run.manifest;
    const [trial] = recordsAt<TrialRow>(this.#trials, place.offset, place.length);
    trial.label = label;
    trial.model ??= traffic?.model ?? null;
    trial.manifest_json = this.#manifestJson;
    if (this.#stopCell) Reflect.set(trial, EARLY_STOP_COLUMN, this.#stopCell(trial.case_id));
    const rows = recordsAt<ScoreRow>(this.#scores, place.scoresOffset, place.scoresLength);
    const scores = (scorings.at(-1) ?? []).flatMap(({ name, version, advisory }) =>
      rows.findLast((row) =>
        row.evaluator === name && row.version === version && row.advisory === advisory
      ) ?? []
    );
    return { trial, scores };
  }

  [Symbol.dispose](): void {
    this.#trials.close();
    this.#scores.close();
  }
}

function recordsAt<Row>(file: LazyFile, offset: number, length: number): Row[] {
  if (length === 0) return [];
  const text = decoder.decode(readRange(file.descriptor, offset, length));
  return text.trim().split(/\n\s*/).map((line) => {
    const row = tryParseJson(line);
    if (isObject(row)) return row as Row;
    throw damaged(file.path, `the record at byte ${offset}`, "it is not JSON");
  });
}

/** Streams a run's trials, holding one transcript at a time. */
export async function* readTrials(run: StoredRun): AsyncGenerator<StoredTrial> {
  const { places } = await readPlaces(run.dir);
  using reader = new RunReader(run);
  const pause = pauses();
  for (const place of places) {
    await pause();
    yield reader.read(place);
  }
}

/** One trial of a run, by its id. */
export async function readTrial(run: StoredRun, trialId: string): Promise<StoredTrial | undefined> {
  const { places } = await readPlaces(run.dir);
  const key = keyOf(trialId);
  using reader = new RunReader(run);
  return places.filter((place) => place.key === key).map((place) => reader.read(place))
    .find(({ trial }) => trial.trial_id === trialId);
}

/** The user's own columns of a stored trial, if it has any. */
export function ownColumns(trial: TrialRow): Record<string, unknown> | undefined {
  let own: Record<string, unknown> | undefined;
  for (const key in trial) {
    if (!Object.hasOwn(TRIAL_COLUMNS, key)) (own ??= {})[key] = Reflect.get(trial, key);
  }
  return own;
}
