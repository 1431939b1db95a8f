import { parseJson, STRING } from "./json.ts";

/** A regular expression's source for text in double, single or curly quotes. */
export const QUOTED = String
  .raw`${STRING}|'[^'\\\n]*(?:\\.[^'\\\n]*)*'|[“„][^“„”\n]*[”“]|‘[^‘’\n]*’`;

const TOKEN = new RegExp(
  String.raw`(${QUOTED})|([^\s{}[\],:="'](?:[^\n{}[\],:=]*[^\s{}[\],:=])?)(\s*[:=])?|=`,
  "g",
);
const PYTHON: Record<string, string> = { True: "true", False: "false", None: "null" };
const PLAIN = /^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)$/;

function toJsonToken(_token: string, quoted?: string, bare?: string, colon?: string): string {
  if (bare !== undefined) {
    if (colon) return `${JSON.stringify(bare)}:`;
    return Object.hasOwn(PYTHON, bare)
      ? PYTHON[bare]
      : PLAIN.test(bare)
      ? bare
      : JSON.stringify(bare);
  }
  if (quoted === undefined) return ":";
  if (quoted[0] === '"') return quoted;
  if (quoted[0] !== "'") return JSON.stringify(quoted.slice(1, -1));
  const inner = quoted.slice(1, -1);
  return `"${
    inner.replace(/\\.|"/g, (part) => part === "\\'" ? "'" : part === '"' ? '\\"' : part)
  }"`;
}

/**
 * The list or object that a cell holds, or undefined. Besides JSON it reads what pandas writes
 * (`{'a': True}`) and what people type (`{city: Paris, n=2}`, curly quotes). Nothing is run.
 */
export function parseLiteral(cell: string): unknown {
  const text = cell.trim();
  if (!/^[[{]/.test(text)) return undefined;
  for (const spell of [() => text, () => text.replace(TOKEN, toJsonToken)]) {
    try {
      return parseJson(spell());
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
  }
  return undefined;
}
