import process from "node:process";
import timers from "node:timers/promises";
import { outsideScope } from "./scope.ts";

// These stay real when a test's fake timers replace the module's.
const { setImmediate, setTimeout: sleep } = timers;

const due: (() => void)[] = [];

/** Calls a function once all promises that are settled have been dealt with, before any timer or I/O. */
export function whenWaiting(work: () => void): void {
  if (due.push(work) > 1) return;
  outsideScope(() => process.nextTick(() => due.splice(0).forEach((each) => each())));
}

/**
 * Lets sockets and signals be heard. Deno may go a hundred turns without looking at them, unless it
 * is idle. So this waits for the work in hand to end, and only then for a timer, which is not yet due.
 */
export async function idle(): Promise<void> {
  await setImmediate();
  await sleep(1);
}

const PAUSE_EVERY_MS = 100;

/**
 * What work that never waits awaits between its items, so as not to starve timers, servers and
 * Ctrl-C. Its callers share each pause, or one would work while another waits.
 */
export function pauses(): () => Promise<void> {
  let resumedAt = performance.now(), pause = Promise.resolve();
  return () => {
    if (performance.now() - resumedAt > PAUSE_EVERY_MS) {
      resumedAt = Infinity;
      pause = idle().then(() => void (resumedAt = performance.now()));
    }
    return pause;
  };
}
