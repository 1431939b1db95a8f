import pl, { type Series } from "nodejs-polars";
import { type Schema, toColumns } from "./columns.ts";
import type { DataFrame } from "./data_frame.ts";

const ROWS_A_CHUNK = 1024;

/** Builds a frame from rows that come in any order. They move into polars as they come, to save memory. */
export class FrameBuilder {
  readonly #schema: Schema;
  readonly #positions: number[] = [];
  #columns: Series[] | undefined;
  #rows: object[] = [];

  constructor(schema: Schema) {
    this.#schema = schema;
  }

  add(row: object, position: number): void {
    this.#positions.push(position);
    if (this.#rows.push(row) === ROWS_A_CHUNK) this.#flush();
  }

  /** The rows in the order of their positions, and those positions. */
  finish(): { frame: DataFrame; positions: number[] } {
    const positions = this.#positions;
    const order = positions.map((_, index) => index).sort((a, b) => positions[a] - positions[b]);
    const inOrder = order.every((from, to) => from === to);
    const columns = this.#flush().map((series) =>
      inOrder ? series.rechunk() : series.gather(order)
    );
    return { frame: pl.DataFrame(columns), positions: order.map((index) => positions[index]) };
  }

  #flush(): Series[] {
    const chunk = toColumns(this.#schema, this.#rows);
    this.#rows = [];
    this.#columns?.forEach((series, index) => series.append(chunk[index]));
    return this.#columns ??= chunk;
  }
}
