// What Assize costs beside a bare loop, as whole processes, with storage, guards and redaction on.
import { assize, bare, printCosts, printTarget, race } from "./_process.ts";
import { WAIT_MS } from "./overhead/workload.ts";

const small = await race({
  "bare loop, 10,000": bare(10_000),
  "bare loop, its file kept open": bare(10_000, "open"),
  "1 trial": assize(1),
  "10,000 trials": assize(10_000),
  "10,000 trials, every layer and a policy": assize(10_000, "full"),
}, 9);
const large = await race({
  "100,000 trials": assize(100_000),
  "1,000 trials of 100 kB": assize(1000, "large"),
  "10,000 trials of 100 kB": assize(10_000, "large"),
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
  "memory with 1 GB of transcripts / without",
  large["10,000 trials of 100 kB"].megabytes / plain.megabytes,
  "at most",
  1.25,
);
printTarget(
  "waiting workload / ideal",
  large["1,000 waiting trials"].seconds / (10 * 3 * WAIT_MS / 1000),
  "at most",
  1.1,
);
