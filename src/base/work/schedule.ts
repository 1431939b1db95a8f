import { InputError } from "../errors/errors.ts";
import type { Known } from "../errors/options.ts";
import type { StopError } from "../errors/stops.ts";
import { idle, pauses } from "../runtime/event_loop.ts";
import { restoreContext } from "../runtime/restore_context.ts";
import { type ProgressOption, trackProgress } from "./progress.ts";

/** How many things run at once, and how to watch or stop them. */
export interface ScheduleOptions {
  /** How many run at once. Default 8. */
  concurrency?: number;
  /** Cancels the work. What had finished is kept and returned. */
  signal?: AbortSignal;
  /** A bar (the default), `false` for none, or a function to call as each item ends. */
  progress?: ProgressOption;
  /** Is awaited after each item, so that a server in the same process can go first. */
  giveWay?(): Promise<void>;
}

/** How to hear that work stopped early. */
export interface StopOptions {
  /** Hears of a cancellation, a cap or exhausted quota. Default: a warning. */
  onStop?(stop: StopError): void;
}

/** The names of {@link ScheduleOptions} and {@link StopOptions}. */
export const SCHEDULE_OPTIONS: Known<ScheduleOptions & StopOptions> = {
  concurrency: true,
  signal: true,
  progress: true,
  giveWay: true,
  onStop: true,
};

/** The concurrency that some options ask for, checked. */
export function concurrencyOf({ concurrency = 8 }: ScheduleOptions): number {
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new InputError(`concurrency must be a whole number from 1, and is ${concurrency}`);
  }
  return concurrency;
}

/** Things to do, given out one at a time. */
export interface Supply<Item> {
  /** How many it has at most. */
  readonly size: number;
  /** The next one, once it may start; or undefined if there are no more. */
  next(): Promise<Item | undefined>;
}

/** The supply of some items, which are made only as they are asked for. */
export function supplyOf<Item>(size: number, items: Iterable<Item>): Supply<Item> {
  const iterator = Iterator.from(items);
  return { size, next: () => Promise.resolve(iterator.next().value) };
}

/**
 * Does the work for each item, with bounded concurrency: the one scheduler behind trials, scores
 * and ballots. Nothing more starts once `stop` has aborted, and an error aborts it. It resolves to
 * how many items were finished, once everything in flight has ended.
 */
export async function schedule<Item>(
  items: Supply<Item>,
  work: (item: Item) => Promise<void>,
  stop: AbortController,
  options: ScheduleOptions & { noun: string },
): Promise<number> {
  const lanes = Math.min(concurrencyOf(options), items.size);
  const progress = trackProgress(options.noun, items.size, options.progress);
  const giveWay = options.giveWay ?? pauses();
  let done = 0;
  const lane = async (): Promise<void> => {
    try {
      for (let item; (item = await items.next()) !== undefined && !stop.signal.aborted;) {
        await work(item);
        done++;
        progress.tick();
        await giveWay();
      }
    } catch (error) {
      stop.abort(error);
    }
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  progress.close();
  // A rejection that the last item left is found only at a turn of the event loop.
  await idle();
  await restoreContext();
  return done;
}
