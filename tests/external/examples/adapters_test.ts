import assert from "node:assert/strict";
import { cp } from "node:fs/promises";
import { nodeAgent } from "../../../mod.ts";
import { deno, ROOT, tempDir } from "../../_support.ts";
import { contract, fixture, trialsOf } from "../../agent/adapters/_contract.ts";
import { mockModel, textOf } from "../../agent/adapters/_mock_model.ts";

const decoder = new TextDecoder();

async function assertPasses(script: string) {
  await using model = mockModel(({ messages }) =>
    textOf(messages.at(-1)!) === "5" ? "It is 5." : [["add", { a: 2, b: 3 }]]
  );
  const env = { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "none", MODEL: "mock" };
  const { code, stdout, stderr } = await deno([script], { env }).output();
  assert.equal(code, 0, decoder.decode(stderr));
  assert.match(decoder.decode(stdout), /┆ 2 +┆ 1\.0 /);
}

for (const name of ["langgraph", "openai_agents", "crewai", "process", "isolated", "http", "mcp"]) {
  Deno.test(`examples/${name}.ts passes both its cases`, () =>
    assertPasses(`${ROOT}examples/${name}.ts`));
}

Deno.test("examples/node.ts passes both its cases, once its project is installed", async () => {
  using dir = tempDir();
  await cp(`${ROOT}examples`, dir.path, { recursive: true });
  const { success, stderr } = await new Deno.Command("npm", {
    args: ["install", "--no-audit", "--no-fund", "--prefer-offline"],
    cwd: `${dir.path}/node_project`,
  }).output();
  assert.ok(success, decoder.decode(stderr));
  await assertPasses(`${dir.path}/node.ts`);
});

contract("an agent under Node", () => nodeAgent("node", fixture("agent.js")));

Deno.test("a module compiled to CommonJS runs, and its crash keeps its message", async () => {
  using dir = tempDir();
  const path = `${dir.path}/agent.cjs`;
  await Deno.writeTextFile(
    path,
    `Object.defineProperty(exports, "__esModule", { value: true });
    exports.default = ({ task }) =>
      task === "crash" ? new Promise(() => Promise.reject(new Error("it broke"))) : task;`,
  );
  const [echoed, crashed] = await trialsOf(nodeAgent("compiled", path), ["hello", "crash"]);
  assert.equal(echoed.answer, "hello");
  assert.match(crashed.error!, /Error: it broke/);
});
