import assert from "node:assert/strict";
import { assize, deno, ROOT, tempDir } from "../../_support.ts";

Deno.test("an agent that exits fails its trial, and a rejection that it leaves is told", async () => {
  using dir = tempDir();
  Deno.writeTextFileSync(
    `${dir.path}/main.ts`,
    `import process from "node:process";
    import { defineAgent, run, toCases } from "${ROOT}mod.ts";
    const acts = {
      deno: () => Deno.exit(0),
      swallowed() { try { process.exit(1); } catch { /* It goes on. */ } },
      later: () => new Promise(() => setTimeout(() => Deno.exit(0))),
      floating() { Promise.reject(new Error("save failed")); },
      fine() {},
    };
    const agent = defineAgent("a", async ({ task }) => (await acts[task](), "5"));
    const trials = await run(toCases(Object.keys(acts).map((task) => ({ task }))), agent, { store: false });
    console.log(JSON.stringify(trials.getColumn("error").toArray()));
    Deno.exit(7);`,
  );
  const { code, stdout, stderr } = await deno([`${dir.path}/main.ts`]).output();
  const [errors, warnings] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  const exit = (code) => `it tried to end the process, with exit code ${code}`;
  const [first, swallowed, later, floating, fine] = JSON.parse(errors);
  assert.deepEqual([first, swallowed, later, fine], [exit(0), exit(1), exit(0), null]);
  assert.match(floating ?? warnings, /save failed/);
  assert.equal(code, 7);
});

Deno.test("a command that never waits still tells of a rejection before it exits", async () => {
  using dir = tempDir();
  Deno.writeTextFileSync(`${dir.path}/cases.jsonl`, '{"task":"2 + 3?","expected":5}');
  Deno.writeTextFileSync(
    `${dir.path}/agent.ts`,
    `import { defineAgent } from "@assize/evals";
    export default defineAgent("a", () => (Promise.reject(new Error("save failed")), "5"));`,
  );
  // Whether it waits for git is a race.
  for (let tries = 0; tries < 3; tries++) {
    const { stderr } = await assize(["run", "cases.jsonl", "--agent", "agent.ts"], {
      cwd: dir.path,
    });
    assert.match(stderr, /left an error unhandled: save failed/);
  }
});
