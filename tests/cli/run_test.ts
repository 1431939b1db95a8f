import assert from "node:assert/strict";
import { assize, tempDir } from "../_support.ts";

const AGENT = `import { defineAgent, defineEvaluator, defineTool, z } from "@assize/evals";
export const add = defineTool({ name: "add", description: "", input: z.object({ a: z.number() }), run: ({ a }) => a + 1 });
export const short = defineEvaluator("short", (_case, result) => result.answer.length < 9);
export default defineAgent("mine", async (ctx) => {
  console.log("thinking");
  return "It is " + await ctx.call("add", { a: parseInt(ctx.task) });
});`;

Deno.test("the first command runs with no key, prints intervals, saves a chart and says that it is simulated", async () => {
  using dir = tempDir();
  const { code, stdout } = await assize(["run", "react", "--seeds", "2", "--chart", "chart.svg"], {
    cwd: dir.path,
  });
  assert.equal(code, 0);
  assert.match(
    stdout,
    /pass_rate +se +ci_low +ci_high\nreact +react +simulated +full +54 +108 [^]*The model is simulated/,
  );
  assert.match(Deno.readTextFileSync(`${dir.path}/chart.svg`), /<svg[^]*simulated/i);
});

Deno.test("a user's agent and spreadsheet are run, scored again, listed and reproduced", async () => {
  using dir = tempDir();
  const write = (name, text) => Deno.writeTextFileSync(`${dir.path}/${name}`, text);
  const json = async (exit, ...args) => {
    const { code, stdout, stderr } = await assize([...args, "--json"], { cwd: dir.path });
    assert.equal(code, exit, stderr);
    return JSON.parse(stdout);
  };
  write("agent.ts", AGENT);
  write("sums.csv", "question,answer\n1 + 1?,2\n2 + 1?,3\n999 + 1?,1000\n5 + 2?,7\n");
  const [summary] = await json(0, "run", "sums.csv", "--agent", "agent.ts", "--label", "first");
  assert.deepEqual([summary.benchmark, summary.agent, summary.n, summary.pass_rate], [
    "sums",
    "mine",
    4,
    0.5,
  ]);
  assert.equal((await json(0, "score", "first", "--evaluator", "answer"))[0].pass_rate, 0.75);
  const [[status], [again]] = await Promise.all([
    json(0, "status", "first"),
    json(0, "repro", "first"),
  ]);
  assert.deepEqual([status.status, status.n_passed, again.digest], ["complete", 3, status.digest]);
  write("agent.ts", AGENT.replace("a + 1", "a + 2"));
  const [drifted] = await json(1, "repro");
  assert.match(drifted.drift, /^tools\.add /);
  assert.match(drifted.first_difference, /event 2 \(tool_call\).*"result":2.*"result":3/);
});

Deno.test("bad usage is one clear message and exit 2, and nothing is stored", async () => {
  using dir = tempDir();
  const { main } = await import("../../src/cli/main.ts");
  Deno.writeTextFileSync(
    `${dir.path}/twice.jsonl`,
    '{"id":"a","task":"x"}\n{"id":"a","task":"y"}\n',
  );
  Deno.writeTextFileSync(`${dir.path}/plain.jsonl`, '{"task":"x"}\n');
  const mistakes = [
    [["runn"], /did you mean "run"/],
    [["run", "--seedz", "2"], /did you mean "seeds"/],
    [["run", "--seeds", "0"], /nothing would run/],
    [["run", "--limit", "many"], /--limit takes a number/],
    [["run", "--category", "none-such"], /none-such/],
    [["run", "--agent", "reakt"], /did you mean "react"/],
    [["run", "--agent", "missing.ts"], /missing\.ts: there is no such file/],
    [["run", "--model", "antropic:x"], /did you mean "anthropic"/],
    [["run", `${dir.path}/plain.jsonl`], /without a model/],
    [["run", "react", `${dir.path}/twice.jsonl`], /twice\.jsonl: line 2 repeats id "a" of line 1/],
    [["score"], /has no runs/],
    [["worker"], /needs --queue/],
  ];
  const { error } = console;
  try {
    for (const [args, message] of mistakes) {
      const said = [];
      console.error = (text) => said.push(text);
      assert.equal(await main([...args, "--store", `${dir.path}/store`]), 2, args.join(" "));
      assert.match(said.join(), message);
    }
  } finally {
    console.error = error;
  }
  assert.throws(() => Deno.statSync(`${dir.path}/store`), Deno.errors.NotFound);
});

Deno.test("a missing key is exit 2, and an outage is exit 3", async () => {
  using dir = tempDir();
  Deno.writeTextFileSync(
    `${dir.path}/down.ts`,
    'import { defineAgent, InfrastructureError } from "@assize/evals";\n' +
      'export default defineAgent("down", () => Promise.reject(new InfrastructureError("no database")));',
  );
  const [keyless, down] = await Promise.all([
    assize(["run", "--model", "anthropic:any"], {
      cwd: dir.path,
      env: { ANTHROPIC_API_KEY: "", ANTHROPIC_AUTH_TOKEN: "", ANTHROPIC_BASE_URL: "" },
    }),
    assize(["run", "--agent", "down.ts", "--limit", "2"], { cwd: dir.path }),
  ]);
  assert.deepEqual([keyless.code, down.code], [2, 3]);
  assert.match(keyless.stderr, /^[^\n]*ANTHROPIC_API_KEY[^\n]*\n$/);
  assert.match(down.stdout, /2 × INFRASTRUCTURE_FAILURE, such as: no database/);
});
