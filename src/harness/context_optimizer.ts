/** Below this length, a note that an observation is a repeat would save nothing. */
const SHORTEST_REPEAT = 120;
const SHORTEST_LINE = 20;

/** Shortens what one trial's models read: no observation twice, no line twice in a row, no excess. */
export class ContextOptimizer {
  readonly #limit: number;
  readonly #seen = new Set<string>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** The shorter text and what was done, or undefined if there is nothing to gain. */
  optimize(
    tool: string,
    text: string,
    reader: string,
  ): { text: string; detail: string } | undefined {
    if (text.length < SHORTEST_REPEAT) return undefined;
    const key = `${reader}\n${tool}\n${text}`;
    if (this.#seen.has(key)) {
      return {
        text: `[the same as an earlier result of ${tool}]`,
        detail: `left out a repeated result of ${tool}`,
      };
    }
    this.#seen.add(key);
    const shorter = trim(foldLines(text), this.#limit);
    if (shorter.length >= text.length) return undefined;
    return {
      text: shorter,
      detail: `cut a result of ${tool} from ${text.length} to ${shorter.length} characters`,
    };
  }
}

function foldLines(text: string): string {
  const lines = text.split("\n");
  const kept: string[] = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const line = lines[start];
    while (line.length >= SHORTEST_LINE && lines[end] === line) end++;
    kept.push(end - start > 1 ? `${line} [${end - start} times]` : line);
  }
  return kept.join("\n");
}

function trim(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const head = Math.ceil(limit * 2 / 3);
  const note = `\n[${text.length - limit} characters left out]\n`;
  return (text.slice(0, head) + note + text.slice(head - limit)).toWellFormed();
}
