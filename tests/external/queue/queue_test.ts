// Needs valkey-server or redis-server on PATH.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import {
  answer,
  digest,
  evaluate,
  listRuns,
  loadRun,
  pl,
  run,
  saveFrame,
  toCases,
} from "../../../mod.ts";
import { valkey, whenItSays } from "../../../scripts/valkey.ts";
import { assize, deno, ROOT, tempDir } from "../../_support.ts";
import agent, { roll } from "./_agent.ts";

const AGENT = `${ROOT}tests/external/queue/_agent.ts`;
const CLI = `${ROOT}src/cli/main.ts`;
const COUNT = 240;
const cases = toCases(
  Array.from({ length: COUNT }, (_, i) => ({ id: `c${i}`, task: "Roll.", expected: 1 })),
);
const tools = [roll];
const clean = digest(
  await run(cases, agent, { tools, benchmark: "cases", store: false, concurrency: 80 }),
);

async function kill(child) {
  try {
    child.kill("SIGKILL");
  } catch { /* It has ended already. */ }
  await Promise.all([child.status, child.stdout.cancel()]);
}

/** A server that keeps nothing on disk, and some workers. */
async function cluster(workerCount, env = {}) {
  const dir = tempDir();
  const { url: queue, start } = valkey("--dir", dir.path);
  const startServer = () => start().catch(() => start("redis-server"));
  const log = `${dir.path}/calls.log`;
  const self = {
    queue,
    store: `${dir.path}/store`,
    dir: dir.path,
    server: await startServer(),
    workers: [],
    calls: () =>
      Deno.readTextFileSync(log).trim().split("\n").map((line) => line.split(" ").map(Number)),
    async restartServer() {
      await kill(self.server);
      await sleep(500);
      self.server = await startServer();
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([...self.workers, self.server].map(kill));
      dir[Symbol.dispose]();
    },
  };
  self.workers = await Promise.all(Array.from({ length: workerCount }, () =>
    whenItSays(
      deno([CLI, "worker", "--queue", queue, "--agent", AGENT, "--concurrency", "4"], {
        stderr: "inherit",
        env: { CALL_LOG: log, ...env },
      }).spawn(),
      "Ready",
    )));
  return self;
}

async function assertWhole({ store }) {
  const { trials, scores } = await loadRun("latest", { store });
  assert.equal(digest(trials), clean);
  assert.equal(scores.height, COUNT);
  const [{ name }] = Deno.readDirSync(`${store}/runs`);
  assert.equal(
    Deno.readTextFileSync(`${store}/runs/${name}/trials.jsonl`).trim().split("\n").length,
    COUNT,
  );
}

/** Evaluates over the queue, and calls `midway` a quarter of the way through. */
async function evaluateOver({ queue, store }, midway = () => {}) {
  let act;
  const progress = ({ done }) => act ??= done === COUNT / 4 ? midway() : undefined;
  await evaluate(cases, agent, [answer()], { tools, benchmark: "cases", queue, store, progress });
  await act;
}

Deno.test("three workers give the digest of a local run", async () => {
  await using machines = await cluster(3);
  await evaluateOver(machines);
  await assertWhole(machines);
  assert.deepEqual([new Set(machines.calls().map(([pid]) => pid)).size, machines.calls().length], [
    3,
    COUNT,
  ]);
});

Deno.test("killing a worker loses and doubles no trial", async () => {
  await using machines = await cluster(3);
  await evaluateOver(machines, () => kill(machines.workers.pop()));
  await assertWhole(machines);
});

Deno.test("killing the server, which restarts empty, loses and doubles no trial", async () => {
  await using machines = await cluster(3);
  await evaluateOver(machines, machines.restartServer);
  await assertWhole(machines);
});

Deno.test("killing the coordinator, and resuming, loses and doubles no trial", async () => {
  await using machines = await cluster(3);
  const { dir, queue, store } = machines;
  await saveFrame(cases, `${dir}/cases.jsonl`);
  const args = [
    "run",
    `${dir}/cases.jsonl`,
    "--agent",
    AGENT,
    "--queue",
    queue,
    "--store",
    store,
    "--resume",
  ];
  const coordinator = deno([CLI, ...args], { stderr: "inherit" }).spawn();
  while (!((await listRuns({ store })).toRecords()[0]?.n_trials > 20)) await sleep(20);
  await kill(coordinator);
  assert.equal((await listRuns({ store })).toRecords()[0].status, "incomplete");
  assert.equal((await assize(args)).code, 0);
  await assertWhole(machines);
});

Deno.test("a worker of another version refuses the run, and says what differs", async () => {
  await using machines = await cluster(1, { AGENT_VERSION: "2" });
  await assert.rejects(
    evaluateOver(machines),
    /A worker refused the run.*agent \(roller@1 → roller@2\)/,
  );
});

Deno.test("pacing and a cap hold across workers", async () => {
  await using machines = await cluster(3);
  const { queue } = machines;
  await run(cases.head(21), agent, { tools, queue, store: false, requestsPerMinute: 600 });
  const times = machines.calls().map(([, time]) => time);
  assert.ok(Math.max(...times) - Math.min(...times) >= 1700, "21 requests at 10 a second span 2 s");
  let stop;
  await run(cases, agent, {
    tools,
    queue,
    store: false,
    cap: { tokens: 300 },
    onStop: (told) => stop = told,
  });
  const spent = machines.calls().length - 21;
  assert.equal(stop.reason, "cap");
  assert.ok(
    spent >= 20 && spent <= 30 + 12,
    `${spent} calls, where the cap allows 30 and 12 were in flight`,
  );
});

Deno.test("what workers spent on the trials that a stop cut short is recorded", async () => {
  await using machines = await cluster(1);
  const { queue, store } = machines, cancel = new AbortController();
  const hanging = toCases(Array.from({ length: 9 }, (_, i) => ({ id: `h${i}`, task: "Hang." })));
  let stop;
  const running = run(hanging, agent, {
    tools,
    queue,
    store,
    signal: cancel.signal,
    onStop: (told) => stop = told,
  });
  while (await Promise.try(() => machines.calls().length).catch(() => 0) < 4) await sleep(50);
  cancel.abort();
  await running;
  assert.match(stop.message, /0 of 9 trials are done. 40 tokens went on 4 unfinished trials/);
  assert.match((await listRuns({ store })).getColumn("reason").get(0), /40 tokens went on 4/);
});

Deno.test("a trial that kills every worker that takes it is an outage, and the run ends", async () => {
  await using machines = await cluster(4);
  const trials = await run(toCases([{ task: "Crash." }]), agent, {
    tools,
    queue: machines.queue,
    store: false,
  });
  assert.equal(trials.toRecords()[0].failure_class, "INFRASTRUCTURE_FAILURE");
});

Deno.test("a queue that is not there is named, without its password", async () => {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  listener.close();
  const { code, stderr } = await assize([
    "run",
    "--queue",
    `redis://:hunter22@127.0.0.1:${listener.addr.port}`,
  ]);
  assert.equal(code, 3);
  assert.match(stderr, /^Cannot reach the queue at 127\.0\.0\.1:\d+: /);
  assert.doesNotMatch(stderr, /hunter22/);
});

Deno.test("a secret that only a worker knows does not come back", async () => {
  await using machines = await cluster(1, { DOOR: "open-sesame" });
  const options = { tools, queue: machines.queue, store: false };
  const trials = await run(toCases([{ task: "Tell." }]), agent, options);
  assert.equal(trials.toRecords()[0].answer, "[REDACTED:door]");
});

Deno.test("workers stop early at the same case as a local run", async () => {
  await using machines = await cluster(2);
  const options = { tools, benchmark: "cases", store: false, progress: false };
  const baseline = (await evaluate(cases, agent, [answer()], { ...options, concurrency: 80 }))
    .withColumn(pl.lit(true).alias("passed"));
  const decide = async (more) =>
    (await evaluate(cases, agent, [answer()], { ...options, ...more, stopEarly: { baseline } }))
      .getColumn("case_id").toArray();
  const ids = await decide({ queue: machines.queue });
  assert.deepEqual(ids, await decide({ concurrency: 1 }));
  assert.ok(ids.length < 30 && machines.calls().length < 50);
});
