// Installs the npm package outside the checkout. ASSIZE_NODES lists the `bin` folder of each Node to
// try, as PATH does. The default is the Node on the PATH. It needs valkey-server too.
import assert from "node:assert/strict";
import { cpSync, existsSync, globSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter } from "node:path";
import { setTimeout } from "node:timers/promises";
import { compile } from "../../../scripts/compile.ts";
import { pack } from "../../../scripts/pack.ts";
import { valkey } from "../../../scripts/valkey.ts";
import { ROOT, tempDir } from "../../_support.ts";
import { DENO, firstProject, mainJob, shellIn } from "./_install.ts";

const NODES = (Deno.env.get("ASSIZE_NODES") ?? "").split(delimiter);
const PACKAGE = "node_modules/@assize/evals";
const ON_NODE = ["node", "node_modules/.bin/assize"];
const ON_DENO = [DENO, "run", "-A", `${PACKAGE}/src/cli/main.js`];
const INSTALL = ["npm", "install", "--prefer-offline", "--ignore-scripts"];
const STALLING = ["run", "evals/cases.csv", "--agent", "stalling.ts", "--concurrency", "1"];

/** Begins a run on one runtime, which stalls. The other must wait for a kill, and then finishes it. */
async function handOver(shell, first, second) {
  const { cwd, command, attempt, run } = shell;
  for (const path of ["stalled", "a", "b"]) {
    rmSync(`${cwd}/${path}`, { recursive: true, force: true });
  }
  const child = command(...first, ...STALLING, "--store", "a").spawn();
  let ended = false;
  const output = child.output().finally(() => ended = true);
  while (!ended && !existsSync(`${cwd}/stalled`)) await setTimeout(100);
  const resume = [...second, ...STALLING, "--store", "a", "--resume"];
  const { text } = await attempt(...resume);
  if (!ended) child.kill("SIGKILL");
  await output;
  assert.match(text, /another writer has it open/);
  await run(...resume);
  await run(...first, ...STALLING, "--store", "b");
  const [resumed, whole] = await Promise.all(["a", "b"].map(async (store) => {
    const [row] = JSON.parse(await run(...second, "status", "latest", "--json", "--store", store));
    return [row.id, row.status, row.digest];
  }));
  assert.deepEqual(resumed, whole);
}

async function bridges({ attempt }) {
  const vitest = ["node", "node_modules/vitest/vitest.mjs", "run", "vitest.test.ts"];
  for (const runner of [vitest, ["node", "--test", "--test-reporter=tap", "node.test.mjs"]]) {
    const { code, text } = await attempt(...runner);
    assert.equal(code, 1, text);
    assert.match(text, /1 failed \| 1 passed|^ok 1 - a good agent[^]*^not ok 2 - a poor agent/m);
    assert.match(text, /delayed[^]*1 of 1 trial failed[^]*min_pass_rate/);
  }
}

/** The digest of the project's benchmark on a worker of Node's, and then with no queue. */
async function onWorker({ command, run }) {
  const { url, start } = valkey(), queue = ["--queue", url];
  await using _server = await start();
  await using _worker = command(...ON_NODE, "worker", ...queue, "--agent", "evals/agent.ts")
    .spawn();
  const digests = [];
  for (const flags of [queue, []]) {
    await run(...ON_NODE, "run", "evals/benchmark.yaml", ...flags);
    digests.push(JSON.parse(await run(...ON_NODE, "status", "latest", "--json"))[0].digest);
  }
  return digests;
}

const CORE = "tests/{base,record,harness,experiment/run,released}/**/*_test.ts";
/** These tests read the TypeScript source, or hold to what only Deno does. */
const NOT_ON_NODE = [
  "only base/runtime touches the host",
  "an agent that exits fails its trial",
  "an error that an agent leaves unhandled",
  "ballots of 0.1.0 open whole",
  "nor those of a process or a service",
  "a client from before Assize was loaded",
];

/** Puts the hermetic tests of the core into the installed package, as one program. */
async function addCoreTests(folder) {
  for (const path of ["tests", "tasks", "datasets", "skills", "docs", "examples"]) {
    cpSync(ROOT + path, `${folder}/${path}`, { recursive: true });
  }
  const sources = globSync("{tests,bench}/**/*.ts", { cwd: ROOT, exclude: ["**/node_modules"] });
  await compile(sources, folder, { Deno: "TestDeno", "Promise.try": "TestDeno.promiseTry" });
  const tests = [
    "tests/external/package/_deno_on_node.js",
    ...globSync(CORE, { cwd: ROOT }).sort(),
  ];
  const imports = tests.map((path) => `import "./${path.replace(/\.ts$/, ".js")}";`);
  writeFileSync(`${folder}/core.js`, imports.join("\n"));
}

Deno.test("the tarball", async (t) => {
  using dir = tempDir();
  const cwd = dir.path, shell = shellIn(cwd, NODES[0]);
  await pack(`${cwd}/assize.tgz`);
  writeFileSync(`${cwd}/package.json`, '{ "type": "commonjs" }');
  await shell.run(...INSTALL, "./assize.tgz");
  cpSync(`${ROOT}tests/fixtures/node_project`, cwd, { recursive: true });

  await t.step(
    "installs at most 110 packages and 240 MiB, and says which peers it lacks",
    async () => {
      const count =
        (await shell.run("npm", "ls", "--all", "--parseable")).trim().split("\n").length - 1;
      const size = parseInt(await shell.run("du", "-sm", "node_modules"));
      console.log(`npm installed ${count} packages, ${size} MiB.`);
      assert.ok(count <= 110 && size <= 240);
      const { text } = await shell.attempt("node", "--eval", 'import("@assize/evals/queue")');
      assert.match(text, /Install it with `npm install bullmq ioredis`/);
    },
  );
  await t.step("starts a project with npx", () => firstProject(shell, "npx", "--no", "assize"));
  let digest;
  await t.step("runs the main job on Deno", async () => {
    digest = await mainJob(shell, DENO, "run", "-A");
  });

  await shell.run(
    ...INSTALL,
    "vitest@5.1.2",
    "fast-check@5.0.1",
    "typescript@7.1.2",
    "@types/node@22",
    "bullmq@6",
    "ioredis@6",
  );
  await t.step("has types", async () => {
    const flags = [
      "--noEmit",
      "--strict",
      "--skipLibCheck",
      "--module",
      "preserve",
      "--types",
      "node",
    ];
    await shell.run("npx", "--no", "--", "tsc", ...flags, "vitest.test.ts", "evals/agent.ts");
  });
  await addCoreTests(`${cwd}/${PACKAGE}`);
  mkdirSync(`${cwd}/.cache`);
  for (const bin of NODES) {
    const node = shellIn(cwd, bin);
    const step = async (name, fn) => await t.step(`${name}, on Node ${version}`, fn);
    const version = (await node.run("node", "--version")).trim();
    await step("gives the main job's digest", async () => {
      assert.equal(await mainJob(node, "node"), digest);
    });
    await step("shares locks and runs with Deno", async () => {
      await handOver(node, ON_NODE, ON_DENO);
      await handOver(node, ON_DENO, ON_NODE);
    });
    await step("runs trials on a worker", async () => {
      const [queued, alone] = await onWorker(node);
      assert.match(queued, /^[0-9a-f]+$/);
      assert.equal(queued, alone);
    });
    await step("gates an agent in vitest and node:test", () => bridges(node));
  }
  await t.step("passes the hermetic tests of the core, on the first Node", async () => {
    const skipped = NOT_ON_NODE.map((name) => `--test-skip-pattern=${name}`);
    const flags = ["--test", "--test-force-exit", "--test-reporter=dot", ...skipped];
    const { run } = shellIn(`${cwd}/${PACKAGE}`, NODES[0], { TMPDIR: `${cwd}/.cache` });
    const passed = (await run("node", ...flags, "core.js")).match(/\./g).length;
    console.log(`${passed} tests passed on Node.`);
    assert.ok(passed > 150);
  });
});
