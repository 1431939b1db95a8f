import assert from "node:assert/strict";
import { crewai, type CrewOptions } from "../../../mod.ts";
import { deno, ROOT, tempDir } from "../../_support.ts";
import { add, contract, trialsOf } from "../../agent/adapters/_contract.ts";
import { mockModel, play, textOf } from "../../agent/adapters/_mock_model.ts";

const python = Deno.env.get("ASSIZE_PYTHON");
if (!python) throw new Error("Set ASSIZE_PYTHON to a Python that has crewai");

function crewIn(file: string, url: string, options: CrewOptions = {}) {
  const path = new URL(`crews/${file}`, import.meta.url);
  return crewai("crew", path, {
    python,
    env: { MOCK_URL: url },
    startTimeoutMs: 180_000,
    ...options,
  });
}

contract("CrewAI", ({ url }) => crewIn("clerk.py", url, { entry: "lent" }));

Deno.test("a crew's own tools go through the gateway, and its model's outage is unknown", async () => {
  await using model = mockModel();
  const [faulted, fixed, failed, down, barred] = await trialsOf(crewIn("clerk.py", model.url), [
    { task: "do:add", faults: [{ tool: "add", error: "down" }] },
    { task: "do:call burst", tool_results: { burst: "mended" } },
    "do:call burst",
    "do:status 503",
    "do:call wipe",
  ], { policy: { allowTools: ["add", "burst"] } });
  assert.deepEqual(faulted.of("tool_call").map((call) => call.error ?? call.result), ["down", 5]);
  assert.deepEqual([faulted.answer, faulted.input_tokens, faulted.steps], ["It is 5.", 30, 3]);
  assert.match(faulted.of("log").map((log) => log.text).join(), /adding/);
  assert.equal(fixed.answer, "Got mended");
  assert.equal(failed.of("tool_call")[0].error, "the pipe burst");
  assert.equal(down.failure_class, "INFRASTRUCTURE_FAILURE");
  assert.deepEqual([barred.failure_class, barred.of("tool_call")[0].result], [
    "SECURITY_VIOLATION",
    undefined,
  ]);
});

Deno.test("a delegation is a handoff, and a fault on a tool that the crew lacks is refused", async () => {
  await using model = mockModel((request, signal) => {
    if (!textOf(request.messages[0]).includes("You are Chief")) return play(request, signal);
    const done = request.messages.find((message) => message.role === "tool");
    return done
      ? textOf(done)
      : [["delegate_work_to_coworker", { coworker: "Adder", task: "do:add", context: "" }]];
  });
  const [trial] = await trialsOf(crewIn("clerk.py", model.url, { entry: "team" }), ["Sum it"]);
  assert.deepEqual(trial.of("handoff"), [{
    type: "handoff",
    from: "Chief",
    to: "Adder",
    task: "do:add",
  }]);
  assert.deepEqual([trial.answer, trial.tool_calls, trial.input_tokens], ["It is 5.", 1, 40]);

  const rows = [{ task: "a", faults: [{ tool: "sum" }] }];
  await assert.rejects(
    trialsOf(crewIn("clerk.py", model.url), rows, { tools: [{ ...add, name: "sum" }] }),
    /"sum", which the gateway cannot intercept/,
  );
});

Deno.test("a @CrewBase project runs as it is, once its placeholder is named", async () => {
  await using model = mockModel();
  const rows = [{ task: "do:recall", context: { year: 2026 } }];
  await assert.rejects(
    trialsOf(crewIn("project/crew.py", model.url), rows),
    /`input` option.*topic/,
  );
  const [trial] = await trialsOf(crewIn("project/crew.py", model.url, { input: "topic" }), rows);
  assert.match(trial.answer, /Topic do:recall in 2026/);
});

Deno.test("a Python without crewai gives the command that installs it", async () => {
  using dir = tempDir();
  await new Deno.Command(python, { args: ["-m", "venv", "--without-pip", dir.path] }).output();
  const bare = `${dir.path}/${Deno.build.os === "windows" ? "Scripts" : "bin"}/python`;
  await assert.rejects(trialsOf(crewIn("clerk.py", "", { python: bare }), ["a"]), {
    name: "InputError",
    message: /No module named 'crewai'.* -m pip install --upgrade crewai/,
  });
});

Deno.test("the bridge and the host work when the package is loaded from a URL", async () => {
  using dir = tempDir();
  await using model = mockModel();
  await using files = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => {
      const path = new URL(request.url).pathname;
      const type = path.endsWith(".ts") ? "application/typescript" : "text/plain";
      return new Response(await Deno.readFile(ROOT + path), { headers: { "content-type": type } });
    },
  );
  const script = `${dir.path}/remote.ts`;
  await Deno.writeTextFile(
    script,
    `import { crewai, denoAgent, sweep, toCases } from "http://127.0.0.1:${files.addr.port}/mod.ts";
    const [root, python, MOCK_URL] = Deno.args;
    const agents = [
      crewai("crew", root + "tests/external/python/crews/clerk.py", { python, env: { MOCK_URL } }),
      denoAgent("deno", root + "tests/agent/adapters/fixtures/agent.js"),
    ];
    const trials = await sweep(toCases([{ id: "a", task: "do:recall" }]), { agents, store: false });
    console.log(JSON.stringify([...trials.getColumn("steps")]), ...trials.getColumn("error"));`,
  );
  const { stdout, stderr } = await deno([
    "--no-lock",
    "--reload=http://127.0.0.1",
    script,
    ROOT,
    python,
    model.url,
  ]).output();
  assert.equal(
    new TextDecoder().decode(stdout).trim(),
    "[1,1] null null",
    new TextDecoder().decode(stderr),
  );
});
