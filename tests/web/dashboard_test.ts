import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  type Agent,
  defineAgent,
  evaluate,
  loadBenchmark,
  saveBaseline,
  toCases,
} from "../../mod.ts";
import { type Dashboard, dashboard, serve } from "../../src/web/mod.ts";
import { deno, ROOT, tempDir } from "../_support.ts";
import { fillStore, MARKUP } from "./_store.ts";

const TOKEN = "a-token-of-some-length";

/** Requests go straight to the handler: no socket is opened. */
function send(site: Dashboard, path: string, init?: RequestInit) {
  return site.fetch(new Request(`http://localhost:7878${path}`, init));
}

async function json(site: Dashboard, path: string, init?: RequestInit) {
  return await (await send(site, path, init)).json();
}

async function page(site: Dashboard, path: string) {
  const response = await send(site, path), html = await response.text();
  assert.equal(response.status, 200, `${path}: ${html.slice(-300)}`);
  return html;
}

function post(body: unknown, headers: Record<string, string> = {}): RequestInit {
  return {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  };
}

async function until(
  site: Dashboard,
  id: string,
  reached: (job: { status: string; done: number }) => boolean,
) {
  for (;; await new Promise((resolve) => setTimeout(resolve, 5))) {
    const job = await json(site, `/api/jobs/${id}`);
    if (reached(job) || job.status !== "running") return job;
  }
}

const ids = (trials: { case_id: string; seed: number }[]) =>
  trials.map(({ case_id, seed }) => `${case_id}/${seed}`);

Deno.test("a dashboard over two sweeps", async (t) => {
  using dir = tempDir();
  const store = join(dir.path, "store"), file = join(dir.path, "baseline.json");
  await saveBaseline((await fillStore(store)).before, file);
  const site = dashboard({ store, baselines: { main: file, lost: join(dir.path, "lost.json") } });
  const { runs } = await json(site, "/api/runs");

  await t.step("lists its runs, newest first, with their tallies", async () => {
    assert.deepEqual(
      runs.map((run: Record<string, unknown>) => [run.label, run.seed, run.status, run.n_passed]),
      [
        ["after", 1, "complete", 4],
        ["after", 2, "complete", 4],
        ["before", 1, "complete", 12],
        ["before", 2, "complete", 12],
      ],
    );
    const some = await json(site, "/api/runs?q=BEFORE+sums&offset=1&limit=1");
    assert.deepEqual([some.total, some.runs[0].id], [2, runs[3].id]);
    assert.equal((await json(site, "/api/status")).runs, 4);
  });

  await t.step("pages the trials of a run, or across the runs of a sweep", async () => {
    assert.equal((await json(site, `/api/runs/${runs[0].id}`)).total, 12);
    for (const ref of ["after", "latest", encodeURIComponent(runs[0].sweep)]) {
      const { total, trials } = await json(site, `/api/runs/${ref}?offset=10&limit=4`);
      assert.deepEqual([total, ...ids(trials)], [24, "sum-11/1", "sum-12/1", "sum-1/2", "sum-2/2"]);
      assert.equal(trials[0].transcript_json, undefined);
    }
    for (const query of ["limit=0", "limit=501", "offset=-1", "offset=x", "verdict=maybe"]) {
      assert.equal((await send(site, `/api/runs/after?${query}`)).status, 422, query);
    }
  });

  await t.step(
    "filters trials, and searches what was said but not the format's own words",
    async () => {
      const found = async (query: string) =>
        ids((await json(site, `/api/runs/${runs[0].id}?${query}`)).trials);
      assert.deepEqual(await found("verdict=passed&category=even"), ["sum-2/1", "sum-4/1"]);
      assert.deepEqual(await found("failure_class=TEST_FAILURE&offset=6"), [
        "sum-11/1",
        "sum-12/1",
      ]);
      assert.deepEqual(await found("q=WARMING+up"), ["sum-1/1"]);
      assert.deepEqual(await found("q=tool_call"), []);
    },
  );

  await t.step("gives one trial whole, and replays it a step at a time", async () => {
    const { trials: [{ trial_id }] } = await json(site, "/api/runs/after?offset=16&limit=1");
    const one = await json(site, `/api/runs/after/trials/${trial_id}`);
    assert.deepEqual([one.case.id, one.trial.seed, one.verdict.passed, one.events[2].result], [
      "sum-5",
      2,
      false,
      105,
    ]);
    assert.equal(one.scores[0].evaluator, "answer");
    const at = (step: number) => page(site, `/runs/after/trials/${trial_id}?step=${step}`);
    assert.doesNotMatch(await at(1), /data-kind="state"|State at this step/);
    assert.match(await at(2), /Step 2 of 5.*State at this step.*&quot;seen&quot;: 5/s);
    assert.match(await at(99), /Step 5 of 5/);
  });

  await t.step("compares, and gates against a run or a baseline file", async () => {
    const compared = await page(site, "/compare?baseline=before&candidate=after");
    assert.match(compared, /8 broke · 4 same/);
    const pair = /href="(\/pair[^"]+)"/.exec(compared)![1].replaceAll("&amp;", "&");
    assert.match(await page(site, pair), /Case sum-5.*Where they part/s);
    assert.match(
      await page(site, "/runs/after/gate?baseline=baseline:main"),
      /<h2>Gate <span class="badge bad"/,
    );
    assert.match(
      await page(site, "/runs/after/gate?min_pass_rate=0"),
      /<h2>Gate <span class="badge good"/,
    );
    assert.doesNotMatch(await page(site, "/runs/after/gate"), /<h2>Gate/);
    const baselines = await json(site, "/api/baselines");
    assert.deepEqual([baselines[0].summary[0].pass_rate, baselines[1].status], [1, "damaged"]);
  });

  await t.step("lets no id reach outside the store", async () => {
    await Deno.rename(join(store, "runs", runs[3].id), join(dir.path, runs[3].id));
    const outside = [
      `../../${runs[3].id}`,
      `..\\..\\${runs[3].id}`,
      join(dir.path, runs[3].id),
      "__proto__",
      "\0",
    ];
    for (const id of outside.map(encodeURIComponent)) {
      for (
        const path of [
          `/api/runs/${id}`,
          `/runs/${id}`,
          `/api/runs/after/trials/${id}`,
          `/api/jobs/${id}`,
          `/assets/${id}`,
        ]
      ) {
        assert.equal((await send(site, path)).status, 404, path);
      }
    }
    assert.equal(
      (await send(site, `/runs/after/gate?baseline=baseline:${encodeURIComponent(file)}`)).status,
      422,
    );
    await Deno.rename(join(dir.path, runs[3].id), join(store, "runs", runs[3].id));
  });

  await t.step(
    "shows a damaged run as damaged, hides no other, and passes no gate on the rest",
    async () => {
      await Deno.writeTextFile(join(store, "runs", runs[0].id, "manifest.json"), "{");
      await Deno.writeTextFile(join(store, "runs", runs[2].id, "trials.jsonl"), "not JSON\n");
      const statuses = (await json(site, "/api/runs")).runs.map((run: { status: string }) =>
        run.status
      );
      assert.deepEqual(statuses, ["damaged", "complete", "damaged", "complete"]);
      assert.equal((await page(site, "/")).match(/<\/span> damaged/g)?.length, 2);
      const before = await json(site, "/api/runs/before");
      assert.deepEqual([before.total, before.damage.length], [12, 1]);
      assert.match(await page(site, "/runs/before"), /is damaged.*<dd>100.0%/s);
      assert.match(await page(site, "/runs/after/gate?min_pass_rate=0"), /1 damaged run/);
      for (const path of ["/runs/before/gate?min_pass_rate=0", `/runs/${runs[0].id}`]) {
        assert.equal((await send(site, path)).status, 422, path);
      }
    },
  );
});

Deno.test("markup in any name stays text on every page, under a policy that allows no inline script", async () => {
  using dir = tempDir();
  const cases = toCases([{ id: MARKUP, task: MARKUP, category: MARKUP, expected: 1 }, {
    task: "2",
    category: "b",
    expected: 1,
  }]);
  for (const answer of ["1", MARKUP]) {
    const agent = defineAgent(MARKUP, () => answer, { params: answer });
    await evaluate(cases, agent, undefined, { store: dir.path, label: MARKUP, benchmark: MARKUP });
  }
  const site = dashboard({ store: dir.path }), text = encodeURIComponent(MARKUP);
  const { runs: [b, a] } = await json(site, "/api/runs");
  const { trials: [{ trial_id }] } = await json(site, `/api/runs/${text}`);
  const views = [
    "",
    "/trials",
    `/trials?q=${text}&category=${text}`,
    `/trials/${trial_id}`,
    `/gate?baseline=${a.id}`,
  ];
  const others = [
    `/?q=${text}`,
    "/trend",
    `/compare?baseline=${a.id}&candidate=${text}`,
    `/pair?case=${text}&a=${a.id}&b=${b.id}`,
  ];
  for (
    const path of [...views.map((view) => `/runs/${b.id}${view}`), ...others, `/runs/x${text}`]
  ) {
    const response = await send(site, path), html = await response.text();
    assert.equal(response.status, path.startsWith("/runs/x") ? 404 : 200, path);
    assert.match(html, /&lt;script&gt;/, path);
    assert.doesNotMatch(html, /<script>|<img|(src|href)="(http|\/\/)/, path);
    assert.match(
      response.headers.get("content-security-policy")!,
      /^default-src 'none'(?!.*unsafe)/,
    );
  }
});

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
