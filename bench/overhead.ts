// What Assize costs beside a bare loop, as whole processes, with storage, guards and redaction on.
import { assize, bare, type Launch, printCosts, printTarget, race } from "./_process.ts";
import { WAIT_MS } from "./overhead/workload.ts";

/** The same, with V8 told to collect sooner than it does on a machine with memory to spare. */
function thrifty(launch: Launch): Launch {
  const env = { DENO_V8_FLAGS: "--max-semi-space-size=8,--heap-growing-percent=50" };
  return (folder) => ({ ...launch(folder), env });
}

const small = await race({
  "bare loop, 10,000": bare(10_000),
  "bare loop, its file kept open": bare(10_000, "open"),
  "1 trial": assize(1),
  "10,000 trials": assize(10_000),
  "10,000 trials, every layer and a policy": assize(10_000, "full"),
  "10,000 trials, thrifty V8": thrifty(assize(10_000)),
}, 15);
const large = await race({
  "100,000 trials": assize(100_000),
  "100,000 trials, thrifty V8": thrifty(assize(100_000)),
  "10,000 trials of 100 kB": assize(10_000, "large"),
  "10,000 trials of 100 kB, thrifty V8": thrifty(assize(10_000, "large")),
  "1,000 waiting trials": assize(1000, "wait"),
}, 3);
printCosts({ ...small, ...large });
console.log();

const { seconds: floor } = small["bare loop, 10,000"];
const plain = small["10,000 trials"];
printTarget("10,000 trials / bare loop", plain.seconds / floor, "at most", 5);
printTarget(
  "the same, every layer and a policy",
  small["10,000 trials, every layer and a policy"].seconds / floor,
  "at most",
  5,
);
printTarget("10,000 trials, MB", plain.megabytes, "at most", 200);
printTarget(
  "100,000 trials / 10,000",
  large["100,000 trials"].seconds / plain.seconds,
  "at most",
  11,
);
printTarget("100,000 trials, MB", large["100,000 trials"].megabytes, "at most", 450);
printTarget(
  "waiting workload / ideal",
  large["1,000 waiting trials"].seconds / (10 * 3 * WAIT_MS / 1000),
  "at most",
  1.1,
);
