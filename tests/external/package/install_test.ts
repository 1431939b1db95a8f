// Installs the package outside the checkout, as the README says to. It needs git, and npm on Node 22.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { ROOT, tempDir } from "../../_support.ts";

const DENO = Deno.execPath();
const CONFIG = JSON.parse(Deno.readTextFileSync(`${ROOT}deno.json`));

async function shell(cwd, program, ...args) {
  const { code, stdout, stderr } = await new Deno.Command(program, {
    args,
    cwd,
    env: { NO_COLOR: "1" },
  }).output();
  assert.equal(code, 0, `${program} ${args.join(" ")}\n${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout);
}

async function assertMainJob(cwd, ...flags) {
  Deno.copyFileSync(new URL("_main_job.ts", import.meta.url), `${cwd}/main.ts`);
  const { summary, traps, ...found } = JSON.parse(
    await shell(cwd, DENO, "run", "-A", ...flags, "main.ts"),
  );
  assert.ok(
    summary.n_trials === 2 * summary.n && summary.n_unknown === 0 && summary.pass_rate > 0.5 &&
      traps >= 55,
  );
  assert.deepEqual(found, { chart: true, skills: true, stylesheet: true });
}

async function assertCommandLine(cwd, entry) {
  Deno.writeTextFileSync(
    `${cwd}/agent.ts`,
    'import { defineAgent } from "@assize/evals";\nexport default defineAgent("mine", () => "5");',
  );
  Deno.writeTextFileSync(`${cwd}/cases.csv`, "question,answer\n2 + 3?,5\n");
  const output = await shell(
    cwd,
    DENO,
    "run",
    "-A",
    entry,
    "run",
    "cases.csv",
    "--agent",
    "agent.ts",
    "--json",
  );
  assert.equal(JSON.parse(output)[0].pass_rate, 1);
}

Deno.test("the main job runs from a tarball", async () => {
  using dir = tempDir();
  await shell(ROOT, DENO, "pack", "--allow-dirty", "--output", `${dir.path}/assize.tgz`);
  Deno.writeTextFileSync(`${dir.path}/package.json`, "{}");
  await shell(dir.path, "npm", "install", "--ignore-scripts", "./assize.tgz");
  await assertMainJob(dir.path);
  await assertCommandLine(dir.path, "node_modules/@assize/evals/src/cli/main.js");
});

Deno.test("the main job runs from a git URL", async () => {
  using dir = tempDir();
  const project = `${dir.path}/project`;
  await shell(dir.path, "git", "clone", "--quiet", pathToFileURL(ROOT).href, "assize");
  Deno.mkdirSync(project);
  Deno.writeTextFileSync(`${project}/deno.json`, "{}");
  await shell(project, DENO, "link", "../assize");
  await assertMainJob(project);
  await assertCommandLine(project, "@assize/evals/cli");
});

Deno.test("bundled files work when the package is loaded from a URL", async () => {
  using dir = tempDir();
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => {
      const path = new URL(request.url).pathname.slice(1);
      if (!CONFIG.publish.include.includes(path.split("/")[0])) {
        return new Response(null, {
          status: 404,
        });
      }
      const type = path.endsWith(".ts") ? "application/typescript" : "text/plain";
      return new Response(await Deno.readFile(ROOT + path), { headers: { "content-type": type } });
    },
  );
  const base = `http://127.0.0.1:${server.addr.port}/`;
  const own = Object.entries(CONFIG.exports).map((
    [name, path],
  ) => [CONFIG.name + name.slice(1), new URL(path, base)]);
  Deno.writeTextFileSync(
    `${dir.path}/deno.json`,
    JSON.stringify({ imports: { ...CONFIG.imports, ...Object.fromEntries(own) } }),
  );
  await assertMainJob(dir.path, `--reload=${base}`);
});
