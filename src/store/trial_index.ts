import { join } from "node:path";
import type { ScoreRow, TrialRow } from "../trial/trial.ts";
import { replaceFile } from "./files.ts";
import { damaged, readEntries, readRange } from "./journal.ts";

/** Where a trial's last record and its last scores lie in their journals. */
export interface Place {
  /** The start of its trial_id, as a number. */
  key: number;
  offset: number;
  length: number;
  scoresOffset: number;
  scoresLength: number;
}

/** The journals of a run. */
export const TRIALS_FILE = "trials.jsonl", SCORES_FILE = "scores.jsonl";
const INDEX_FILE = "trials.index";
const FIELDS = 5;
const HEADER = 2;
const BYTES = Float64Array.BYTES_PER_ELEMENT;

/** The number that stands for a trial id in the index. Ids may share one, so check the record. */
export function keyOf(trialId: string): number {
  return parseInt(trialId.slice(0, 13), 16) || 0;
}

/** Finds every trial's place, by id, by reading the journals. The last record of a trial wins. */
export async function scanPlaces(dir: string): Promise<Map<string, Place>> {
  const places = new Map<string, Place>();
  const path = join(dir, TRIALS_FILE);
  for await (const { row, line, offset, length } of readEntries<Partial<TrialRow>>(path)) {
    const fields = [row.trial_id, row.case_id, row.case_json, row.transcript_json];
    if (fields.some((field) => typeof field !== "string")) {
      throw damaged(path, `line ${line}`, "it is not a trial");
    }
    places.set(row.trial_id!, {
      key: keyOf(row.trial_id!),
      offset,
      length,
      scoresOffset: 0,
      scoresLength: 0,
    });
  }
  let previous: Place | undefined;
  for await (const { row, offset, length } of readEntries<ScoreRow>(join(dir, SCORES_FILE))) {
    const place = places.get(row.trial_id);
    if (place === undefined) continue;
    if (place !== previous) place.scoresOffset = offset;
    place.scoresLength = offset + length - place.scoresOffset;
    previous = place;
  }
  return places;
}

function journalSizes(dir: string): number[] {
  return [TRIALS_FILE, SCORES_FILE].map((name) => Deno.statSync(join(dir, name)).size);
}

/** Writes the index: a cache that spares readers the scan. It can be deleted at no loss. */
export function writeIndex(dir: string, places: readonly Place[]): void {
  const numbers = new Float64Array(HEADER + FIELDS * places.length);
  numbers.set(journalSizes(dir));
  places.forEach(({ key, offset, length, scoresOffset, scoresLength }, i) =>
    numbers.set([key, offset, length, scoresOffset, scoresLength], HEADER + FIELDS * i)
  );
  replaceFile(join(dir, INDEX_FILE), new Uint8Array(numbers.buffer));
}

/** Some of a run's places, and how many it has in all. */
export interface Places {
  places: Place[];
  total: number;
}

/** The places of a range of trials: from the index if it fits the journals, or else by a scan. */
export async function readPlaces(dir: string, offset = 0, limit = Infinity): Promise<Places> {
  const indexed = fromIndex(dir, offset, limit);
  if (indexed) return indexed;
  const all = [...(await scanPlaces(dir)).values()];
  return { places: all.slice(offset, offset + limit), total: all.length };
}

/** Whether the journals are as they were when the index was written. */
export function isIndexed(dir: string): boolean {
  return fromIndex(dir, 0, 0) !== null;
}

function fromIndex(dir: string, first: number, limit: number): Places | null {
  try {
    using file = Deno.openSync(join(dir, INDEX_FILE));
    const read = (start: number, count: number): Float64Array =>
      new Float64Array(readRange(file, start * BYTES, count * BYTES).buffer);
    const total = (file.statSync().size / BYTES - HEADER) / FIELDS;
    if (!Number.isInteger(total) || read(0, HEADER).join() !== journalSizes(dir).join()) {
      return null;
    }
    const count = Math.max(0, Math.min(limit, total - first));
    const numbers = read(HEADER + FIELDS * first, FIELDS * count);
    const places = Array.from({ length: count }, (_, i): Place => {
      const at = FIELDS * i;
      return {
        key: numbers[at],
        offset: numbers[at + 1],
        length: numbers[at + 2],
        scoresOffset: numbers[at + 3],
        scoresLength: numbers[at + 4],
      };
    });
    return { places, total };
  } catch {
    return null;
  }
}
