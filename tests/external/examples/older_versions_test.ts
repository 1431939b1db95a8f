import assert from "node:assert/strict";
import { ROOT } from "../../_support.ts";

// In a process of its own, without the lock file, so that old versions stay out of the project's.
Deno.test("the adapters keep their contract on older copies of the frameworks", async () => {
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["test", "-A", "--no-check", "--no-lock", "tests/external/examples/older/contract.js"],
    cwd: ROOT,
    env: { NO_COLOR: "1" },
  }).output();
  const output = new TextDecoder().decode(stdout);
  assert.ok(success, output + new TextDecoder().decode(stderr));
  assert.match(output, /ok \| 5 passed/);
});
