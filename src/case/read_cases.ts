import type { DataFrame } from "nodejs-polars";
import { column, requireColumns } from "../frame/columns.ts";
import { CASE_COLUMNS } from "../frame/schemas.ts";
import { canonicalJson } from "../identity/json.ts";
import { InputError } from "../input/errors.ts";
import type { Case } from "./case.ts";
import type { ParsedCase } from "./to_cases.ts";

/** The cases of a cases frame. A column that the user has edited wins over `case_json`. */
export function readCases(frame: DataFrame): ParsedCase[] {
  requireColumns(frame, "cases (toCases and loadCases make one)", Object.keys(CASE_COLUMNS));
  const [ids, tasks, categories, difficulties, jsons] = [
    "case_id",
    "task",
    "category",
    "difficulty",
    "case_json",
  ].map((name) => column<string>(frame, name));
  const tags = column<string[] | null>(frame, "tags");
  const rowOfId = new Map<string, number>();
  return jsons.map((json, row) => {
    const id = String(ids[row]);
    const first = rowOfId.get(id);
    if (first !== undefined) {
      throw new InputError(
        `Cannot use these cases: row ${row + 1} repeats id "${id}" of row ${first + 1}`,
      );
    }
    rowOfId.set(id, row);
    const stored: Case = JSON.parse(json);
    const category = categories[row] ?? undefined;
    const difficulty = difficulties[row] ?? undefined;
    const rowTags = tags[row] ?? [];
    const unedited = stored.id === id && stored.task === tasks[row] &&
      stored.category === category &&
      stored.difficulty === difficulty && rowTags.length === (stored.tags?.length ?? 0) &&
      rowTags.every((tag, i) => tag === stored.tags?.[i]);
    if (unedited) return { case: stored, json };
    const edited = { ...stored, id, task: tasks[row], category, difficulty, tags: rowTags };
    return { case: edited, json: canonicalJson(edited) };
  });
}
