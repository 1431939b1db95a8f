import assert from "node:assert/strict";
import { httpAgent, type HttpTurn } from "../../../mod.ts";
import { add, contract, trialsOf } from "./_contract.ts";
import { mockModel, play } from "./_mock_model.ts";

function serve(handle: (body: HttpTurn, request: Request) => Response | Promise<Response>) {
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => handle(await request.json(), request),
  );
  const url = `http://127.0.0.1:${server.addr.port}/ask/`;
  return { url, [Symbol.asyncDispose]: () => server.shutdown() };
}

contract(
  "an OpenAI-compatible endpoint",
  ({ url }) => httpAgent("bot", url, { format: "openai", model: "mock", calls: "gateway" }),
);

contract("a deployed agent", ({ url }) => httpAgent("bot", url, { calls: "gateway" }), {
  async decide(request, signal) {
    const move = await play(request, signal);
    if (move instanceof Response) return move;
    const said = typeof move === "string"
      ? { answer: move }
      : { calls: move.map(([name, args]) => ({ name, args })) };
    return Response.json({ ...said, usage: { input_tokens: 10, output_tokens: 4 } });
  },
});

Deno.test("an API of one's own is mapped, with a session for each trial and nothing claimed of its calls", async () => {
  await using server = serve((body, { url }) =>
    Response.json({ text: `${new URL(url).pathname} ${JSON.stringify(body)}` })
  );
  const agent = httpAgent("own", server.url, {
    request: ({ task, session }) => [task, session],
    response: (body: { text: string }) => body.text,
  });
  const [first, second] = await trialsOf(agent, [{ task: "a", turns: ["a"] }, "a"], {
    policy: { allowHosts: [] },
  });
  const answers = first.of("message").filter((said) => said.role === "assistant");
  assert.match(first.answer, /^\/ask\/ \["a","/);
  assert.equal(answers[0].content, answers[1].content);
  assert.notEqual(first.answer, second.answer);
  assert.deepEqual([first.tool_calls, first.input_tokens, first.of("end")[0].evidence], [
    null,
    null,
    [],
  ]);
  await assert.rejects(
    trialsOf(agent, [{ task: "a", faults: [{ tool: "add" }] }], { tools: [add] }),
    /"add", which the gateway cannot intercept/,
  );
});

Deno.test("the calls that a deployed agent reports are recorded and held to the policy", async () => {
  await using server = serve(({ task }) =>
    Response.json({
      answer: 0,
      events: [{ type: "tool_call", tool: task, result: 1, error: null }],
    })
  );
  const agent = httpAgent("own", server.url, { calls: "reported" });
  const [fine, barred] = await trialsOf(agent, ["add", "wipe"], {
    policy: { allowTools: ["add"] },
  });
  assert.deepEqual([fine.answer, fine.tool_calls, fine.of("tool_call")[0].result], ["0", 1, 1]);
  assert.equal(barred.failure_class, "SECURITY_VIOLATION");
});

Deno.test("an outage is unknown, a crash or nonsense fails, and a wrong key stops the run", async () => {
  const key = "open-sesame-0123";
  await using server = serve(({ task }, { headers }) =>
    task === "odd"
      ? Response.json({ error: "busy" })
      : new Response(`bad ${headers.get("authorization")}`, { status: Number(task) })
  );
  const agent = httpAgent("own", `${server.url}?key=${key}-url`, {
    headers: { Authorization: `Bearer ${key}` },
  });
  const trials = await trialsOf(agent, ["503", "429", "500", "odd"]);
  assert.deepEqual(
    trials.map((trial) => trial.failure_class),
    ["INFRASTRUCTURE_FAILURE", "INFRASTRUCTURE_FAILURE", "AGENT_ERROR", "AGENT_ERROR"],
  );
  assert.match(trials[3].error!, /{"error":"busy"}: it has no "answer"/);
  assert.ok(!JSON.stringify(trials).includes(key));
  await assert.rejects(trialsOf(agent, ["401"]), {
    name: "InputError",
    message: /401: bad Bearer \[RED/,
  });
});

Deno.test("an endpoint that has gone away leaves its trials unknown", async () => {
  const model = mockModel();
  await model[Symbol.asyncDispose]();
  const [trial] = await trialsOf(httpAgent("bot", model.url), ["do:add"]);
  assert.equal(trial.failure_class, "INFRASTRUCTURE_FAILURE");
  assert.throws(() => httpAgent("bot", "localhost:8000"), /not an http/);
  assert.throws(() => httpAgent("bot", model.url, { format: "openai" }), /needs a `model`/);
});

Deno.test("a deployed agent's answer arrives as it was written", async () => {
  await using server = serve(({ task }) =>
    task === "latin"
      ? new Response(new Uint8Array([99, 97, 102, 233]), {
        headers: { "content-type": "text/plain; charset=ISO-8859-1" },
      })
      : new Response(task)
  );
  const [streamed, ...others] = await trialsOf(httpAgent("bot", server.url), [
    'event: token\ndata: {"text":"5"}\n\n',
    "1.10",
    "9223372036854775807",
    '{"answer":9223372036854775807,"usage":{"model":null}}',
    "latin",
  ]);
  assert.match(streamed.error!, /a stream of events/);
  assert.deepEqual(others.map((trial) => trial.answer), [
    "1.10",
    "9223372036854775807",
    "9223372036854775807",
    "café",
  ]);
});

Deno.test("request and response may be async, and a header that cannot be sent is refused", async () => {
  await using server = serve(({ task }) => Response.json({ text: task }));
  const agent = httpAgent("own", server.url, {
    request: ({ task }) => Promise.resolve({ task }),
    response: (body: { text: string }) => Promise.resolve(body.text),
  });
  assert.equal((await trialsOf(agent, ["a"]))[0].answer, "a");
  assert.throws(() => httpAgent("own", server.url, { headers: { "x-key": "a\nb" } }), {
    name: "InputError",
    message: /the header "x-key" has a character that HTTP does not allow$/,
  });
});
