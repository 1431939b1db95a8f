import pl, { type DataFrame, type Series } from "nodejs-polars";
import { isObject, tryParseJson } from "../identity/json.ts";
import { normalName, readBoolean, readNumber } from "../input/cell.ts";
import { excerpt, messageOf, refusal } from "../input/errors.ts";
import { MAX_PROBLEMS } from "../input/limits.ts";
import type { Table, TableOptions } from "../input/table.ts";
import { localPath, MAX_FILE_BYTES, readBytes } from "../input/text.ts";
import { type ColumnType, inferSeries, type Schema, toSeries } from "./columns.ts";
import { showBriefly } from "./display.ts";
import { unguardText } from "./formula.ts";
import { isParquet, parseParquet, parseRecords, type Records } from "./records.ts";
import {
  CASE_COLUMNS,
  isPromised,
  SCORE_COLUMNS,
  TRIAL_COLUMNS,
  VERDICT_COLUMNS,
} from "./schemas.ts";

/** Each kind of frame is known by two of its columns. */
const KINDS: [marks: string[], schema: Schema][] = [
  [["trial_id", "run_id"], { ...TRIAL_COLUMNS, ...VERDICT_COLUMNS }],
  [["trial_id", "evaluator"], SCORE_COLUMNS],
  [["trial_id", "juror"], { ...SCORE_COLUMNS, juror: "string", round: "int", quote_found: "bool" }],
  [["case_id", "case_json"], CASE_COLUMNS],
];

const FITS: Record<ColumnType, [wanted: string, test: (value: unknown) => boolean]> = {
  string: ["text", (value) => typeof value === "string"],
  int: ["a whole number", Number.isSafeInteger],
  float: ["a number", (value) => typeof value === "number"],
  bool: ["true or false", (value) => typeof value === "boolean"],
  strings: [
    'a list such as ["a", "b"]',
    (value) => Array.isArray(value) && value.every((item) => typeof item === "string"),
  ],
};

/**
 * Loads a frame from Parquet, JSON Lines, JSON, CSV, TSV or xlsx. The promised columns of cases,
 * trials, scores, ballots and verdicts get their types back; any other is typed by all its values.
 *
 * @example
 * ```ts no-run
 * import { loadFrame, summarize } from "@assize/evals";
 * summarize(await loadFrame("verdicts.csv"));
 * ```
 */
export async function loadFrame(
  path: string | URL,
  options: TableOptions = {},
): Promise<DataFrame> {
  const name = localPath(path);
  const action = `load ${name}`;
  // Parquet never becomes one string, so it may be larger.
  const bytes = await readBytes(name, /\.parquet$/i.test(name) ? 4 * MAX_FILE_BYTES : undefined);
  if (isParquet(bytes)) return showBriefly(parseParquet(bytes, action));
  const request = { ...options, headers: isPromised, literal: true };
  return frameOf(await parseRecords(bytes, name, action, request), action);
}

function frameOf({ rows, place, table }: Records, action: string): DataFrame {
  const stray = rows.findIndex((row) => !isObject(row));
  if (stray >= 0) throw refusal(action, [`${place(stray)} is not an object`]);
  const objects = rows as Record<string, unknown>[];
  const keys = new Set(table?.columns);
  if (!table) { for (const row of objects) for (const key in row) keys.add(key); }
  const names = new Set([...keys].map(normalName));
  const schema = KINDS.find(([marks]) => marks.every((mark) => names.has(mark)))?.[1] ?? {};

  const problems: string[] = [];
  const columns = [...keys].map((key): Series => {
    const normal = normalName(key);
    const promised = Object.hasOwn(schema, normal) && (key === normal || !keys.has(normal));
    if (!promised) {
      return table
        ? inferSeries(unguardText(key), inferCells(table, key))
        : inferSeries(key, objects.map((row) => row[key]));
    }
    const type = schema[normal];
    const values = objects.map((row, index) => {
      try {
        const value = table ? readCell(table, index, key, type) : row[key] ?? null;
        if (value === null || FITS[type][1](value)) return value;
        if (type === "string" && typeof value !== "object") return String(value);
        throw new Error(
          `expected ${FITS[type][0]}, found ${excerpt(JSON.stringify(row[key]), 40)}`,
        );
      } catch (error) {
        if (problems.length < MAX_PROBLEMS) {
          problems.push(`${place(index)}: ${key}: ${messageOf(error)}`);
        }
        return null;
      }
    });
    return toSeries(normal, type, values);
  });
  if (problems.length > 0) throw refusal(action, problems);
  return showBriefly(pl.DataFrame(columns));
}

/** A cell as a value of some type if it spells one, or else as its text. */
function readCell(table: Table, index: number, column: string, type: ColumnType): unknown {
  const cell = table.rows[index][column];
  if (type === "string") {
    return cell === "" && !table.isText(index, column) ? null : unguardText(cell);
  }
  if (cell.trim() === "") return null;
  if (type === "bool") return readBoolean(cell) ?? cell;
  if (type === "strings") return tryParseJson(cell) ?? cell;
  return /^(NaN|-?Infinity)$/.test(cell) ? Number(cell) : readNumber(cell, table.decimal) ?? cell;
}

/** A column's cells as the first type that they all spell. */
function inferCells(table: Table, column: string): unknown[] {
  const read = (type: ColumnType): unknown[] =>
    table.rows.map((_, index) => readCell(table, index, column, type));
  const cells = table.rows.map((row) => row[column]);
  const all = (pattern: RegExp): boolean => cells.every((cell) => pattern.test(cell));
  const marked = cells.some((_, index) => table.isText(index, column));
  const type = all(/^$|^\[["\]]/) && cells.some(Boolean)
    ? "strings"
    : marked
    ? "string"
    : all(/^\s*(true|false)?\s*$/i)
    ? "bool"
    : "float";
  try {
    const values = read(type);
    if (values.every((value) => value === null || FITS[type][1](value))) return values;
  } catch {
    // A number whose decimal mark is in doubt stays as it was written.
  }
  return read("string");
}
