/** 10,000 trials on Node and on Deno, from one installed package. It needs Node 22 or later, and GNU time. */
import { execFileSync } from "node:child_process";
import { globSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { compile, ROOT } from "../scripts/compile.ts";
import { buildCode } from "../scripts/pack.ts";
import { printCosts, printRatio, race } from "./_process.ts";

const MAIN = `globalThis.ARGS = process.argv.slice(2);
  await import("./bench/overhead/assize.js");`;

const cwd = mkdtempSync(`${tmpdir()}/assize-bench-`);
try {
  await buildCode(cwd);
  await compile(globSync("bench/overhead/*.ts", { cwd: ROOT }), cwd, { "Deno.args": "ARGS" });
  writeFileSync(`${cwd}/main.js`, MAIN);
  execFileSync("npm", ["install", "--prefer-offline", "--ignore-scripts"], { cwd });
  const on = (...runtime: string[]) => (store: string) => ({
    argv: [...runtime, "main.js", "10000", store, ""],
    cwd,
  });
  const costs = await race({ Deno: on(Deno.execPath(), "run", "-A"), Node: on("node") }, 15);
  printCosts(costs);
  const version = execFileSync("node", ["--version"], { encoding: "utf8" }).trim();
  printRatio(`Node ${version} / Deno`, costs.Node.seconds / costs.Deno.seconds);
} finally {
  rmSync(cwd, { recursive: true });
}
