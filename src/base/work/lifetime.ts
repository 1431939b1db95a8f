import { whenWaiting } from "../runtime/event_loop.ts";

/** Why a signal aborts once the work is done. */
const DONE = new DOMException("The work has ended", "AbortError");

/**
 * The life of one piece of work, such as a trial: its clock, its time limit and its abort signal.
 * It ends once, for the first reason given, whatever the work goes on to do.
 */
export class Lifetime {
  readonly #limitMs: number;
  /** Dropped at its end, as it holds on to the work. */
  #timedOut: (() => Error) | undefined;
  /** What rejects each wait that is not over. */
  readonly #waits = new Set<(reason: unknown) => void>();
  #began = performance.now();
  #pausedMs = 0;
  #pauses = 0;
  #pausedAt = 0;
  #ended = false;
  #reason: unknown;
  #controller: AbortController | undefined;
  #stop: AbortSignal | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(limitMs: number, timedOut: () => Error) {
    this.#limitMs = limitMs;
    this.#timedOut = timedOut;
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** Why it ended early; undefined if it has not, or if the work was done. */
  get reason(): unknown {
    return this.#reason;
  }

  /** Aborts when it ends. It is made when first asked for, as most work never asks. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#ended) this.#controller.abort(this.#reason ?? DONE);
    return this.#controller.signal;
  }

  /** The time on its clock, which pauses do not count on. */
  elapsed(now: number = performance.now()): number {
    return (this.#pauses > 0 ? this.#pausedAt : now) - this.#began - this.#pausedMs;
  }

  /**
   * Ends it if its time is up: work that never gives way to timers is caught here. It gives the time
   * since it began, pauses included.
   */
  checkTime(): number {
    const now = performance.now();
    if (this.#timedOut && this.elapsed(now) >= this.#limitMs) this.end(this.#timedOut());
    return now - this.#began;
  }

  /** Throws if it has ended. */
  checkAlive(): void {
    if (this.#stop?.aborted) this.end(this.#stop.reason);
    if (this.#ended) throw this.#reason ?? DONE;
  }

  /** Waits with the clock stopped. */
  async offClock<T>(waiting: Promise<T>): Promise<T> {
    if (this.#pauses++ === 0) this.#pausedAt = performance.now();
    try {
      return await waiting;
    } finally {
      if (--this.#pauses === 0) {
        this.#pausedMs += performance.now() - this.#pausedAt;
        if (this.#timer !== undefined) this.#setTimer();
      }
    }
  }

  /** Ends it, and aborts what is in flight. With no reason, the work is done. */
  end(reason?: unknown): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#reason = reason;
    if (this.#timer !== undefined) clearTimeout(this.#timer);
    this.#timedOut = undefined;
    for (const reject of this.#waits) reject(reason ?? DONE);
    this.#controller?.abort(reason ?? DONE);
  }

  /** Waits for something, and throws as soon as this ends. */
  wait<T>(waiting: T | PromiseLike<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#ended) reject(this.#reason ?? DONE);
      else this.#waits.add(reject);
      Promise.resolve(waiting).then((value) => {
        this.#waits.delete(reject);
        resolve(value);
      }, reject);
    });
  }

  /** Starts the clock and does the work. It throws if the time runs out or `stop` aborts first. */
  async run<T>(work: () => T | PromiseLike<T>, stop?: AbortSignal): Promise<T> {
    stop?.throwIfAborted();
    this.#stop = stop;
    const onStop = (): void => this.end(stop?.reason);
    this.#began = performance.now();
    // Work that never waits needs no timer, and one each is a twentieth of a run of quick trials.
    whenWaiting(() => {
      if (stop?.aborted) onStop();
      if (this.#ended) return;
      stop?.addEventListener("abort", onStop);
      this.#setTimer();
    });
    try {
      const value = await this.wait(work());
      this.checkAlive();
      this.end();
      return value;
    } catch (error) {
      this.end(error ?? new Error(`it threw ${error}`));
      throw this.#reason;
    } finally {
      if (this.#timer !== undefined) stop?.removeEventListener("abort", onStop);
    }
  }

  #setTimer(): void {
    clearTimeout(this.#timer);
    if (this.#ended) return;
    const leftMs = Math.min(Math.ceil(this.#limitMs - this.elapsed()), 2 ** 31 - 1);
    this.#timer = setTimeout(() => {
      this.checkTime();
      if (this.#pauses === 0) this.#setTimer();
    }, Math.max(1, leftMs));
  }
}
