import pl, { type Series } from "nodejs-polars";
import { type Schema, toColumns } from "./columns.ts";
import type { DataFrame } from "./data_frame.ts";

const ROWS_A_CHUNK = 16_384;

interface Chunk {
  rows: object[];
  count: number;
  columns?: Series[];
}

/** Builds a frame from numbered rows that come nearly in order. Each full chunk moves into polars at once. */
export class FrameBuilder {
  readonly #schema: Schema;
  readonly #chunks: Chunk[] = [{ rows: [], count: 0 }];

  constructor(schema: Schema) {
    this.#schema = schema;
  }

  add(row: object, index: number): void {
    const chunk = this.#chunks[Math.floor(index / ROWS_A_CHUNK)] ??= { rows: [], count: 0 };
    chunk.rows[index % ROWS_A_CHUNK] = row;
    if (++chunk.count < ROWS_A_CHUNK) return;
    chunk.columns = toColumns(this.#schema, chunk.rows);
    chunk.rows = [];
  }

  /** The numbers of the rows that were added, in order. */
  indexes(): number[] {
    return this.#chunks.flatMap(({ rows, columns }, i) =>
      (columns ? Array.from({ length: ROWS_A_CHUNK }) : rows).flatMap((_, j) =>
        i * ROWS_A_CHUNK + j
      )
    );
  }

  /** The rows in order. Numbers that never came leave no gap. */
  finish(): DataFrame {
    const [first, ...rest] = this.#chunks.flatMap((
      { rows, columns },
    ) => [columns ?? toColumns(this.#schema, rows.filter(Boolean))]);
    for (const columns of rest) first.forEach((series, i) => series.append(columns[i]));
    return pl.DataFrame(first);
  }
}
