import { idle } from "../base/runtime/event_loop.ts";

/** How long jobs may work without a pause, and the longest that they wait for requests. */
const SLICE_MS = 4;
const PATIENCE_MS = 250;

/** Lets requests go before jobs. They share one thread, and a simulated job never waits by itself. */
export class RequestsFirst {
  #open = 0;
  #resumedAt = 0;
  #queue = Promise.resolve();

  /** Answers a request, during which jobs start no trial. */
  async answer(respond: () => Response | Promise<Response>): Promise<Response> {
    this.#open++;
    try {
      return await respond();
    } finally {
      this.#open--;
    }
  }

  /** What a job awaits between its trials. Those that wait go on one at a time, each for a slice. */
  readonly giveWay = async (): Promise<void> => {
    if (performance.now() - this.#resumedAt > SLICE_MS) {
      await (this.#queue = this.#queue.then(() => this.#wait()));
    }
  };

  async #wait(): Promise<void> {
    const deadline = performance.now() + PATIENCE_MS;
    do await idle(); while (this.#open > 0 && performance.now() < deadline);
    this.#resumedAt = performance.now();
  }
}
