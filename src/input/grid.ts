import { normalName } from "./cell.ts";

/** Rows of cells, as a file holds them: titles, blank rows and all. */
export type Grid = readonly (readonly string[])[];

/** Whether a column's name, once normalised, is one that the reader knows. */
export type KnownName = (name: string) => boolean;

/** A grid's row of column names, and how many of them are known. */
export interface Header {
  index: number;
  known: number;
}

const ROWS_SEARCHED = 40;

/** How many of a row's cells hold anything. */
export function filledCells(row: readonly string[]): number {
  let count = 0;
  for (const cell of row) if (cell.trim() !== "") count++;
  return count;
}

/**
 * Finds the header below any title or export details: the row with the most known names, or else
 * the first that is as full as the usual row. `index` is -1 in an empty grid.
 */
export function findHeader(grid: Grid, isKnown: KnownName): Header {
  const start = grid.findIndex((row) => filledCells(row) > 0);
  if (start < 0) return { index: -1, known: 0 };
  const rows = grid.slice(start, start + ROWS_SEARCHED);
  const filled = rows.map(filledCells);
  const known = rows.map((row) =>
    new Set(row.filter((cell) => cell.length < 80).map(normalName).filter(isKnown)).size
  );
  const usual = filled.filter(Boolean).sort((a, b) => a - b).at(
    filled.filter(Boolean).length >> 1,
  )!;
  // pandas leaves its index column unnamed.
  let best = filled.findIndex((count, i) =>
    count >= usual || (count === usual - 1 && count > 0 && i === 0 && rows[0][0] === "")
  );
  if (known[best] === 0 || known.slice(0, best).some((count) => count > 1)) {
    const most = known.indexOf(Math.max(...known));
    // One known word in a row of data does not make a header of it.
    const apart = most === 0 || filled[most - 1] < filled[most];
    if (known[most] > 1 || (known[most] === 1 && apart && filled[most] * 2 > usual)) best = most;
  } else if (filled[best + 1] === 0 || known[best + 1] > Math.max(1, known[best])) {
    const most = known.lastIndexOf(Math.max(...known));
    if (known[most] > known[best]) best = most;
  }
  return { index: start + best, known: known[best] };
}
