import assert from "node:assert/strict";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { defineAgent } from "../../../mod.ts";
import { mcpTools } from "../../../src/agent/adapters/mcp.ts";
import { ROOT, tempDir } from "../../_support.ts";
import { fixture, trialsOf } from "./_contract.ts";
import { makeServer } from "./fixtures/mcp_server.ts";

const caller = defineAgent(
  "caller",
  async (ctx) => (await ctx.observe(ctx.task, { a: 2, b: 3 })).text,
);

Deno.test("a server on stdio serves its paged tools to a run, and is started again if it dies", async () => {
  await using tools = await mcpTools({
    command: Deno.execPath(),
    args: ["run", "-A", "--quiet", "--config", `${ROOT}deno.json`, fixture("mcp_server.ts")],
    env: Deno.env.toObject(),
  });
  assert.deepEqual(tools.map((tool) => tool.name), ["add", "greet", "refuse", "wait", "die"]);
  assert.deepEqual(tools.map((tool) => tool.readOnly), [true, false, false, false, false]);
  assert.match(tools[0].version, /^sums@1\.2\.0/);
  const corrupt = { task: "add", faults: [{ tool: "add", kind: "corrupt", result: { total: 9 } }] };
  const [sum, refused, verified, died, after] = await trialsOf(
    caller,
    ["add", "refuse", corrupt, "die", "greet"],
    { tools, ablation: { verification: true } },
  );
  assert.deepEqual([sum.answer, refused.of("tool_call")[0].error], ['{"sum":5}', "not today"]);
  assert.deepEqual([verified.answer, verified.of("tool_call")[0].tries], ['{"sum":5}', 2]);
  assert.equal(died.failure_class, "INFRASTRUCTURE_FAILURE");
  assert.match(died.error!, /out of memory/);
  assert.equal(after.answer, "hello");
});

Deno.test("a server on streamable HTTP is outside the trials' guard, and hears of a cancelled call", async () => {
  const cancel = new AbortController();
  const heard = Promise.withResolvers<void>();
  const server = makeServer((signal) => {
    signal.addEventListener("abort", () => heard.resolve());
    cancel.abort();
  });
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: () => "one",
  });
  await server.connect(transport);
  await using http = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) =>
      request.headers.get("authorization") === "Bearer right-key-123"
        ? transport.handleRequest(request)
        : new Response(`no ${request.headers.get("authorization")}`, { status: 401 }),
  );
  const url = `http://127.0.0.1:${http.addr.port}/mcp`;
  await assert.rejects(mcpTools({ url, headers: { Authorization: "Bearer wrong-key-123" } }), {
    name: "InputError",
    message: /no Bearer \[REDACTED/,
  });

  const headers = { Authorization: "Bearer right-key-123" };
  await using tools = await mcpTools({ url, headers, only: ["add", "wait"], prefix: "s_" });
  const trials = await trialsOf(caller, ["s_add", "s_add", "s_wait"], {
    tools,
    policy: { allowHosts: [] },
    signal: cancel.signal,
    onStop() {},
  });
  assert.deepEqual(
    trials.map((trial) => [trial.answer, trial.of("network")]),
    Array(2).fill(['{"sum":5}', []]),
  );
  await heard.promise;
});

Deno.test("a server that cannot be started, or a misspelt option, is refused", async () => {
  using dir = tempDir();
  await assert.rejects(mcpTools({ command: `${dir.path}/none` }), {
    name: "InputError",
    message: /MCP server .*none/,
  });
  await assert.rejects(mcpTools({ command: "a", arg: [] } as never), /did you mean "args"/);
});
