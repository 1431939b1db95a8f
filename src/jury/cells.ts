import { z } from "zod";

const YES = /^(true|t|yes|y|pass|passed|1([.,]0+)?|wahr|vrai|verdadero)$/i;
const NO = /^(false|f|no|n|fail|failed|0([.,]0+)?|falsch|faux|falso)$/i;

/** Pass or fail, as people, models and spreadsheets write it; undefined for anything else. */
export function readPassed(value: unknown): boolean | undefined {
  const text = typeof value === "object" ? "" : String(value).trim();
  return YES.test(text) ? true : NO.test(text) ? false : undefined;
}

/** A number, or text that is one; undefined for anything else. */
export function readNumber(value: unknown): number | undefined {
  if (typeof value === "number") return Number.isFinite(value) ? value : undefined;
  const isNumber = typeof value === "string" && /^\s*-?(\d+\.?\d*|\.\d+)(e-?\d+)?\s*$/i.test(value);
  return isNumber ? Number(value) : undefined;
}

/** Whether a cell is empty. NaN is how pandas and R leave one. */
export function isBlank(value: unknown): boolean {
  return value === null || value === undefined || Number.isNaN(value) ||
    (typeof value === "string" && value.trim() === "");
}

function cell<T>(read: (value: unknown) => T | undefined, wanted: string): z.ZodType<T | null> {
  return z.unknown().optional().transform((value, context) => {
    const found = isBlank(value) ? null : read(value);
    if (found !== undefined) return found;
    context.addIssue(`${JSON.stringify(value)} is not ${wanted}`);
    return z.NEVER;
  });
}

/** A cell that holds pass or fail, or nothing. */
export const passedCell: z.ZodType<boolean | null> = cell(readPassed, "pass or fail");

/** A cell that holds a number, or nothing. */
export const numberCell: z.ZodType<number | null> = cell(readNumber, "a number");

/** A cell that holds text, or nothing. */
export const textCell: z.ZodType<string | null> = cell(
  (value) => typeof value === "object" ? undefined : String(value),
  "text",
);

/** A cell that holds a name or an id. */
export const nameCell: z.ZodType<string> = textCell.pipe(z.string("is missing").trim());
