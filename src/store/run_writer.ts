import { join } from "node:path";
import type { ScoreRow, TrialRow } from "../trial/trial.ts";
import { InfrastructureError } from "../work/errors.ts";
import { lockFile, writing } from "./files.ts";
import { Journal } from "./journal.ts";
import {
  addToTally,
  type EvaluatorId,
  FORMAT_VERSION,
  type Manifest,
  readManifest,
  type Tally,
  writeManifest,
} from "./manifest.ts";
import { RunReader, type StoredTrial } from "./read_run.ts";
import { storedId, storedIds, type StoredRun } from "./runs.ts";
import {
  keyOf,
  type Place,
  scanPlaces,
  SCORES_FILE,
  TRIALS_FILE,
  writeIndex,
} from "./trial_index.ts";

/** A manifest before the store has given it an attempt. */
export type NewManifest = Omit<Manifest, "format" | "attempt" | "created_at">;

/** A trial's place, and what the tally and the index need to know of it. */
interface Entry extends Place {
  passed?: boolean | null;
  position?: number;
}

/** The one writer of a run. It holds the run's lock from when it is opened until it is closed. */
export class RunWriter {
  readonly run: StoredRun;
  readonly #lock: Deno.FsFile;
  readonly #trials: Journal;
  readonly #scores: Journal;
  readonly #entries: Map<string, Entry>;
  readonly #reader: RunReader;

  private constructor(
    run: StoredRun,
    lock: Deno.FsFile,
    [trials, scores]: Journal[],
    entries: Map<string, Entry>,
  ) {
    this.run = run;
    this.#lock = lock;
    this.#trials = trials;
    this.#scores = scores;
    this.#entries = entries;
    this.#reader = new RunReader(run);
  }

  /** Starts the next attempt at a run. Its folder appears whole or not at all. */
  static create(store: string, details: NewManifest): RunWriter {
    const runs = join(store, "runs");
    const draft = join(runs, `.${crypto.randomUUID()}`);
    writing(store, () => Deno.mkdirSync(draft, { recursive: true }));
    const stem = storedId(details.run_id, 0).slice(0, -1);
    const taken = (): number[] =>
      storedIds(store).filter((id) => id.startsWith(stem)).map((id) =>
        Number(id.slice(stem.length))
      );
    for (;;) {
      const attempt = Math.max(0, ...taken()) + 1;
      const manifest: Manifest = {
        format: FORMAT_VERSION,
        attempt,
        created_at: new Date().toISOString(),
        ...details,
      };
      const id = storedId(details.run_id, attempt);
      const dir = join(runs, id);
      writeManifest(draft, manifest);
      try {
        writing(dir, () => Deno.renameSync(draft, dir));
      } catch (error) {
        // Another process took this attempt first.
        if (taken().includes(attempt)) continue;
        throw error;
      }
      const lock = lockFile(join(dir, "lock"));
      return new RunWriter({ id, dir, manifest }, lock, openJournals(dir), new Map());
    }
  }

  /** Opens a stored run to add to it. `scoring` names the evaluators that are to decide from now on. */
  static async reopen(
    { id, dir }: StoredRun,
    changes: Partial<Manifest>,
    scoring?: readonly EvaluatorId[],
  ): Promise<RunWriter> {
    const lock = lockFile(join(dir, "lock"));
    let journals: Journal[] = [];
    try {
      const manifest = { ...await readManifest(dir), ...changes, tally: undefined };
      if (scoring && JSON.stringify(scoring) !== JSON.stringify(manifest.scorings.at(-1))) {
        manifest.scorings.push([...scoring]);
        manifest.versions.evaluators = Object.fromEntries(
          scoring.map(({ name, version }) => [name, version]),
        );
      }
      journals = openJournals(dir);
      const entries = await scanPlaces(dir);
      writeManifest(dir, manifest);
      return new RunWriter({ id, dir, manifest }, lock, journals, entries);
    } catch (error) {
      for (const file of [...journals, lock]) file.close();
      throw error;
    }
  }

  /** The ids of the trials that it holds. */
  trialIds(): string[] {
    return [...this.#entries.keys()];
  }

  /** Whether it holds a trial. */
  has(trialId: string): boolean {
    return this.#entries.has(trialId);
  }

  /** A trial that was stored earlier. */
  read(trialId: string): StoredTrial | undefined {
    const entry = this.#entries.get(trialId);
    return entry && this.#reader.read(entry);
  }

  /** Stores a trial, with the user's own columns. `manifest_json` is left to the manifest. */
  addTrial(trial: TrialRow, own?: Record<string, unknown>): void {
    const offset = this.#trials.size;
    const record: Partial<TrialRow> = { ...trial };
    record.manifest_json = undefined;
    this.#trials.append([Object.assign(record, own)]);
    const length = this.#trials.size - offset;
    this.#entries.set(trial.trial_id, {
      key: keyOf(trial.trial_id),
      offset,
      length,
      scoresOffset: 0,
      scoresLength: 0,
      passed: undefined,
      position: undefined,
    });
  }

  /** Stores all the current scores of a trial. Earlier ones stay in the journal. */
  addScores(
    trial: Pick<TrialRow, "trial_id" | "failure_class">,
    scores: readonly ScoreRow[],
  ): void {
    // An outage is run again under the same id, and these must not pass for that trial's.
    if (trial.failure_class === "INFRASTRUCTURE_FAILURE") return;
    const entry = this.#entries.get(trial.trial_id)!;
    const offset = this.#scores.size;
    this.#scores.append(scores);
    entry.scoresOffset = offset;
    entry.scoresLength = this.#scores.size - offset;
  }

  /** Notes a trial's verdict for the tally, and its position for the order of the index. */
  settle(trialId: string, position: number, passed: boolean | null | undefined): void {
    const entry = this.#entries.get(trialId)!;
    entry.passed = passed;
    entry.position = position;
  }

  /** Writes the index and the tally, and frees the lock. `verdictOf` judges trials not settled. */
  close(verdictOf: (stored: StoredTrial) => boolean | null): void {
    const { dir, manifest } = this.run;
    try {
      const entries = [...this.#entries.values()];
      const tally: Tally = { trials: 0, passed: 0, failed: 0, unknown: 0 };
      for (const entry of entries) {
        const passed = entry.passed === undefined
          ? verdictOf(this.#reader.read(entry))
          : entry.passed;
        addToTally(tally, passed);
      }
      const last = Number.MAX_SAFE_INTEGER;
      writeIndex(dir, entries.sort((a, b) => (a.position ?? last) - (b.position ?? last)));
      writeManifest(dir, { ...manifest, tally });
    } catch (error) {
      // Both only save readers time. On a full disk, the journal's own error is the one to tell.
      if (!(error instanceof InfrastructureError)) throw error;
    } finally {
      this.#reader[Symbol.dispose]();
      for (const file of [this.#trials, this.#scores, this.#lock]) file.close();
    }
  }
}

function openJournals(dir: string): Journal[] {
  return [TRIALS_FILE, SCORES_FILE].map((name) => Journal.open(join(dir, name)));
}

/** Closes every writer, even if one fails. The first failure is thrown. */
export function closeAll(
  writers: Iterable<RunWriter>,
  verdictOf: (stored: StoredTrial, run: StoredRun) => boolean | null,
): void {
  const failures: unknown[] = [];
  for (const writer of writers) {
    try {
      writer.close((stored) => verdictOf(stored, writer.run));
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}
