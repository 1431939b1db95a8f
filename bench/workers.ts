// The waiting workload on one worker and on four. It needs valkey-server on PATH, or the name of
// another such program as its argument.
import { valkey, whenItSays } from "../scripts/valkey.ts";
import { assize, type Cost, measure, printCosts, printRatio, script } from "./_process.ts";

const CASES = 1000;
const CONCURRENCY = 25;

async function onWorkers(count: number): Promise<Cost> {
  const { url, start } = valkey();
  await using children = new AsyncDisposableStack();
  children.use(await start(Deno.args[0]));
  const [program, ...args] = script("bench/overhead/worker.ts", url, CONCURRENCY);
  for (let i = 0; i < count; i++) {
    const worker = new Deno.Command(program, { args, stdout: "piped" }).spawn();
    children.use(await whenItSays(worker, "Ready"));
  }
  return await measure(assize(CASES, "wait", url));
}

const [one, four] = [await onWorkers(1), await onWorkers(4)];
printCosts({
  [`1 worker, ${CONCURRENCY} trials at once`]: one,
  [`4 workers, ${CONCURRENCY} each`]: four,
});
printRatio("speed of 4 workers / 1", one.seconds / four.seconds);
