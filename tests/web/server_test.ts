import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Agent, defineAgent, loadBenchmark, toCases } from "../../mod.ts";
import { type Dashboard, dashboard, serve } from "../../src/web/mod.ts";
import { deno, ROOT, tempDir } from "../_support.ts";
import { json, page, post, send, until } from "./_requests.ts";

const TOKEN = "a-token-of-some-length";

Deno.test("without a token, only this machine and this origin are answered", async () => {
  using dir = tempDir();
  const site = dashboard({ store: dir.path });
  const status = async (headers: Record<string, string>) =>
    (await send(site, "/api/status", { headers })).status;
  for (const host of ["localhost:1", "127.0.0.1:7878", "[::1]:7878"]) {
    assert.equal(await status({ host }), 200, host);
  }
  for (
    const host of [
      "other.test",
      "localhost.other.test",
      "127.0.0.1.other.test",
      "localhost@other.test",
    ]
  ) {
    assert.equal(await status({ host }), 403, host);
  }
  assert.equal(await status({ origin: "http://localhost:7878" }), 200);
  for (const origin of ["http://other.test", "http://localhost:1", "null"]) {
    assert.equal(
      (await send(site, "/api/run", post({ benchmark: "react" }, { origin }))).status,
      403,
      origin,
    );
  }
  assert.equal(await status({ "sec-fetch-site": "cross-site", "sec-fetch-mode": "no-cors" }), 403);
  assert.equal(await status({ "sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate" }), 200);
  const remoteAddr = { transport: "tcp", hostname: "192.0.2.1", port: 1 } as const;
  assert.equal((await site.fetch(new Request("http://localhost/"), { remoteAddr })).status, 403);
  // No such port exists, so nothing would listen even if the check were lost.
  assert.throws(() => serve({ hostname: "0.0.0.0", port: -1 }), /needs a token/);
});

Deno.test("with a token, every route needs it, a user's own too, and a link trades it for a cookie", async () => {
  using dir = tempDir();
  const routes = {
    "GET /api/teams/:name": (_: Request, { name }: Record<string, string>) =>
      Response.json({ name }),
  };
  const site = dashboard({ store: dir.path, token: TOKEN, base: "/evals", routes });
  for (
    const path of [
      "",
      "/api/runs",
      "/api/teams/blue",
      "/assets/dashboard.js",
      "/nothing",
      "/?token=wrong",
    ]
  ) {
    assert.equal((await send(site, `/evals${path}`)).status, 401, path);
  }
  const headers = { authorization: `Bearer ${TOKEN}`, host: "evals.test" };
  assert.deepEqual(await json(site, "/evals/api/teams/blue", { headers }), { name: "blue" });
  const link = await send(site, `/evals/?q=a&token=${TOKEN}`);
  const cookie = link.headers.get("set-cookie")!;
  assert.deepEqual([link.status, link.headers.get("location")], [303, "/evals/?q=a"]);
  assert.match(cookie, /Path=\/evals; HttpOnly; SameSite=Lax/);
  const html = await (await send(site, "/evals/", { headers: { cookie: cookie.split(";")[0] } }))
    .text();
  assert.match(html, /has no runs yet/);
  assert.doesNotMatch(html, /(src|href)="\/(?!evals)/);
  assert.throws(() => dashboard({ token: "short" }), /at least 16/);
  assert.throws(
    () => dashboard({ routes: { "/teams": routes["GET /api/teams/:name"] } }),
    /such as "GET \/path"/,
  );
});

Deno.test("a run takes only registered names, in a small JSON body", async () => {
  using dir = tempDir();
  const [module, marker] = [join(dir.path, "agent.ts"), join(dir.path, "imported")];
  await Deno.writeTextFile(module, `Deno.writeTextFileSync(${JSON.stringify(marker)}, "");`);
  let asked = 0;
  await using endpoint = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(`${++asked}`),
  );
  const site = dashboard({ store: dir.path });
  for (
    const body of [
      { benchmark: `${ROOT}datasets/react.yaml` },
      { benchmark: "react", agent: module },
      { benchmark: "react", agent: "constructor" },
      { benchmark: "react", model: `http://127.0.0.1:${endpoint.addr.port}/v1#small` },
      { benchmark: "react", module },
      { benchmark: "react", seeds: [...Array(21).keys()] },
      { benchmark: "react", seeds: [1, 1] },
      ["react"],
    ]
  ) assert.equal((await send(site, "/api/run", post(body))).status, 422, JSON.stringify(body));
  assert.equal((await send(site, "/api/run", post({ benchmark: "x".repeat(20_000) }))).status, 413);
  assert.equal(
    (await send(site, "/api/run", post({ benchmark: "react" }, { "content-type": "text/plain" })))
      .status,
    415,
  );
  assert.equal(
    (await send(
      dashboard({ store: dir.path, maxJobs: 0 }),
      "/api/run",
      post({ benchmark: "react" }),
    )).status,
    403,
  );
  assert.deepEqual([asked, existsSync(marker), (await json(site, "/api/status")).jobs], [
    0,
    false,
    [],
  ]);
});

Deno.test("jobs are capped, report progress, and keep their trials when they are cancelled or fail", async () => {
  using dir = tempDir();
  const cases = toCases(["quick", "slow"].map((task) => ({ task, expected: "quick" })));
  const benchmark = {
    ...await loadBenchmark("react"),
    name: "mine",
    benchmark: "mine",
    description: "Mine",
    cases,
  };
  const agents: Agent[] = [
    defineAgent("stalls", (ctx) => ctx.task === "quick" ? "quick" : new Promise(() => {})),
    defineAgent("unready", () => "", {
      prepare: () => Promise.reject(new Error("its server is down")),
    }),
  ];
  const site = dashboard({ store: dir.path, benchmarks: [benchmark], agents, maxJobs: 1 });
  const start = (agent: string) => send(site, "/api/run", post({ benchmark: "mine", agent }));
  const both = await Promise.all([start("stalls"), start("stalls")]);
  assert.deepEqual(both.map(({ status }) => status), [202, 429]);
  const { id } = await both[0].json();
  const running = await until(site, id, ({ done }) => done === 1);
  assert.deepEqual([running.status, running.total], ["running", 2]);
  assert.equal((await json(site, "/api/runs")).runs[0].status, "running");
  assert.equal((await json(site, `/api/jobs/${id}`, { method: "DELETE" })).status, "stopped");
  const [run] = (await json(site, "/api/runs")).runs;
  assert.deepEqual([run.id, run.status, run.n_passed], [running.runs[0], "incomplete", 1]);
  const failed = await until(site, (await (await start("unready")).json()).id, () => false);
  assert.equal(failed.status, "failed");
  assert.match(await page(site, `/jobs/${failed.id}`), /its server is down/);
});

Deno.test("assize serve listens on loopback, and runs a module's agent on a benchmark file", async () => {
  using dir = tempDir();
  const files = {
    "sums.yaml": "dataset: sums.jsonl\nevaluators: [answer]\n",
    "sums.jsonl": '{"task":"2 + 3?","expected":5}\n',
    "mine.ts": `import { defineAgent } from "${new URL(
      "../../src/harness/agent.ts",
      import.meta.url,
    )}";
      export default defineAgent("five", () => "5");`,
  };
  for (const [name, text] of Object.entries(files)) {
    await Deno.writeTextFile(join(dir.path, name), text);
  }
  const args = ["serve", "--port", "0", "--json", "--benchmark", "sums.yaml", "--agent", "mine.ts"];
  await using child = deno([`${ROOT}src/cli/main.ts`, ...args], {
    cwd: dir.path,
    stderr: "null",
    env: { ASSIZE_TOKEN: "" },
  }).spawn();
  const { value: line } = await child.stdout.values().next();
  const [{ url }] = JSON.parse(new TextDecoder().decode(line));
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+$/);
  const site: Dashboard = {
    fetch: (request) =>
      fetch(new Request(request.url.replace("http://localhost:7878", url), request)),
    close: async () => {},
  };
  const { id } = await json(
    site,
    "/api/run",
    post({ benchmark: "sums", agent: "five", seeds: [1, 2], label: "mine" }),
  );
  assert.equal((await until(site, id, () => false)).status, "done");
  assert.deepEqual(
    (await json(site, "/api/runs/mine")).trials.map((trial: { passed: boolean }) => trial.passed),
    [true, true],
  );
});
