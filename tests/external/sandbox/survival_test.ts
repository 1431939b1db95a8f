// Needs bwrap, podman and valkey-server on the PATH: see .ci/run.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { digest, evaluate, loadRun, rows, run, shellTools, toCases } from "../../../mod.ts";
import { valkey } from "../../../scripts/valkey.ts";
import { ROOT, tempDir } from "../../_support.ts";
import { passing } from "../../harness/sandbox/_contract.ts";
import agent from "./_agent.ts";

const image = Deno.env.get("ASSIZE_IMAGE");
const podman = (...args) => String(spawnSync("podman", args).stdout);

/** A process that is killed when the test ends, with what it has printed. */
function start(program, ...args) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  const self = { pid: child.pid, said: "", [Symbol.dispose]: () => void child.kill("SIGKILL") };
  child.stdout.on("data", (chunk) => self.said += chunk);
  return self;
}

const cli = (...args) =>
  start(
    Deno.execPath(),
    "run",
    "-A",
    `${ROOT}src/cli/main.ts`,
    ...args,
    "--agent",
    `${import.meta.dirname}/_agent.ts`,
  );

async function until(what, isTrue) {
  for (let tries = 0; !isTrue(); tries++) {
    assert.ok(tries < 300, `never: ${what}`);
    await sleep(200);
  }
}

/** How many processes on this machine are `sleep seconds`. */
const sleepers = (seconds) =>
  globSync("/proc/[0-9]*").filter((folder) => {
    try {
      return readFileSync(`${folder}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  }).length;

for (const engine of ["local", "bubblewrap", "podman"]) {
  Deno.test(`${engine}: after a kill -9 nothing lives on`, async () => {
    using dir = tempDir();
    const seconds = `200.${randomInt(1e9)}`;
    const task = `sleep ${seconds} &>/dev/null & sleep ${seconds}`;
    Deno.writeTextFileSync(
      `${dir.path}/c.json`,
      JSON.stringify([{ task, expected: { command: "true" } }]),
    );
    const sandbox = JSON.stringify({ engine, image: engine === "podman" ? image : undefined });
    using runner = cli("run", `${dir.path}/c.json`, "--sandbox", sandbox, "--store", dir.path);
    await until("its commands start", () => sleepers(seconds) === 2);
    Deno.kill(runner.pid, "SIGKILL");
    await until("its commands end", () => sleepers(seconds) === 0);
    await until(
      "its folder goes",
      () => globSync(`${tmpdir()}/assize-sandbox-${runner.pid}-*`).length === 0,
    );
    await until(
      "its container goes",
      () => !podman("ps", "--all").includes(`assize-${runner.pid}-`),
    );
  });
}

Deno.test("podman: the next run clears a container that a dead run left", async () => {
  const name = "assize-99999999-left";
  podman("create", `--name=${name}`, `--label=assize.host=${hostname()}`, image, "bash");
  await passing({ engine: "podman", image }, {});
  assert.doesNotMatch(podman("ps", "--all"), /99999999-left/);
});

Deno.test("a queue's worker runs sandboxed trials as this process does, and is not made to run local ones", async () => {
  using dir = tempDir();
  const server = valkey(), queue = server.url;
  await using _running = await server.start();
  using worker = cli("worker", "--queue", queue);
  await until("the worker starts", () => worker.said.includes("Ready"));
  const cases = toCases([2, 3].map((n) => (
    {
      task: `echo $(($(<a) + 1)) >b`,
      id: n,
      files: { a: `${n}` },
      expected: { command: "grep 3 b" },
    }
  )));
  const options = { sandbox: "bubblewrap", tools: shellTools(), store: dir.path };
  const verdicts = await evaluate(cases, agent, undefined, { ...options, queue });
  assert.deepEqual(rows(verdicts).map(({ passed }) => passed), [true, false]);
  const { trials } = await loadRun("latest", { store: dir.path });
  assert.equal(digest(trials), digest(await run(cases, agent, { ...options, store: false })));
  await assert.rejects(
    run(cases, agent, { ...options, queue, sandbox: "local" }),
    /the run's own sandbox/,
  );
});
