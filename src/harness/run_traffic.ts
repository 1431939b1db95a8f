/** What the trials of one run learn from each other's model traffic. */
import type { Setup } from "./setup.ts";

const MOST_KEPT = 32;
/** A shorter task may stand in any request by chance, so it must be a whole message. */
const TELLING_TASK = 20;

/** For each run with traffic, the latest bodies sent in the scope of a trial that was not theirs. */
const strays = new WeakMap<Setup, string[]>();

/** Notes a request in a trial's scope. `task` is that trial's, unless it has ended. */
export function noteRequest(run: Setup, body: string, task?: string): void {
  const bodies = strays.get(run) ?? [];
  strays.set(run, bodies);
  if (task !== undefined && body.includes(JSON.stringify(task).slice(1, -1))) return;
  if (bodies.push(body) > MOST_KEPT) bodies.shift();
}

/** Whether any request of a run has been read. */
export function hasTraffic(run: Setup): boolean {
  return strays.has(run);
}

/** Whether a task went to a model in another trial's scope, as by a queue that the other started. */
export function hasStrayed(run: Setup, task: string): boolean {
  const json = JSON.stringify(task), sought = task.length < TELLING_TASK ? json : json.slice(1, -1);
  return strays.get(run)?.some((body) => body.includes(sought)) ?? false;
}
