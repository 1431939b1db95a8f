import assert from "node:assert/strict";
import {
  Agent,
  OpenAIChatCompletionsModel,
  OpenAIProvider,
  Runner,
  tool,
  webSearchTool,
} from "@openai/agents";
import OpenAI from "openai";
import { modelFetch, z } from "../../../mod.ts";
import { openaiAgent } from "../../../src/agent/adapters/openai_agents.ts";
import { tempDir } from "../../_support.ts";
import { contract, numbers, trialsOf, unknownTools } from "./_contract.ts";
import { mockModel, play, textOf } from "./_mock_model.ts";

const client = (baseURL: string, fetch?: typeof globalThis.fetch) =>
  new OpenAI({ baseURL, apiKey: "none", maxRetries: 0, fetch });
const chat = (url: string, fetch?: typeof globalThis.fetch) =>
  new OpenAIChatCompletionsModel(client(url, fetch), "mock");

const adder = () =>
  tool({ name: "add", description: "Adds", parameters: numbers, execute: ({ a, b }) => a + b });
const parameters = z.object({});

contract(
  "an OpenAI agent built from the run's tools",
  ({ url }) =>
    openaiAgent(
      "built",
      (tools) => new Agent({ name: "Clerk", model: chat(url, modelFetch()), tools }),
    ),
);

contract("an OpenAI agent with tools of its own", ({ url, wipe }) => {
  const tools = [adder(), tool({ name: "wipe", description: "Wipes", parameters, execute: wipe })];
  const modelProvider = new OpenAIProvider({ openAIClient: client(url), useResponses: false });
  const runner = new Runner({ modelProvider });
  return openaiAgent("own", new Agent({ name: "Clerk", model: "mock", tools }), { runner });
}, { own: true });

Deno.test("a handoff is an event, and the next turn is the new agent's", async () => {
  await using model = mockModel((request, signal) =>
    textOf(request.messages[0]) === "Route" ? [["transfer_to_Adder", {}]] : play(request, signal)
  );
  const second = new Agent({
    name: "Adder",
    instructions: "Add",
    model: chat(model.url),
    tools: [adder()],
  });
  const first = new Agent({
    name: "Desk",
    instructions: "Route",
    model: chat(model.url),
    handoffs: [second],
  });
  const [trial] = await trialsOf(openaiAgent("team", first), [
    { task: "do:add", turns: ["do:recall"], faults: [{ tool: "add" }] },
  ]);
  assert.deepEqual(trial.of("handoff"), [{ type: "handoff", from: "Desk", to: "Adder" }]);
  assert.deepEqual(trial.of("tool_call").map((call) => call.fault), ["infra", undefined]);
  assert.match(trial.answer, /^Add \| do:add/);
});

Deno.test("an agent behind asTool is seen, streamed or not, and takes faults once it is named", async () => {
  await using model = mockModel((request, signal) =>
    request.tools?.[0].function.name === "helper" && request.messages.length === 1
      ? [["helper", { input: "do:add" }]]
      : play(request, signal)
  );
  const inner = new Agent({ name: "Inner", model: chat(model.url), tools: [adder()] });
  const faulty = [{ task: "do:call helper", faults: [{ tool: "add" }] }];
  for (const onStream of [undefined, () => {}]) {
    const tools = [inner.asTool({ toolName: "helper", toolDescription: "Helps", onStream })];
    const outer = new Agent({ name: "Outer", model: chat(model.url), tools });
    const [trial] = await trialsOf(openaiAgent("nested", outer), ["do:call helper"]);
    assert.deepEqual([trial.answer, trial.input_tokens], ["Got It is 5.", 40]);
    assert.deepEqual(trial.of("tool_call").map((call) => call.tool), ["helper", "add"]);
    await assert.rejects(trialsOf(openaiAgent("nested", outer), faulty), /cannot intercept/);
    const [faulted] = await trialsOf(openaiAgent("nested", outer, { agents: [inner] }), faulty);
    assert.equal(faulted.of("tool_call")[1].fault, "infra");
  }
});

Deno.test("a fault reaches the model through the tool's own errorFunction, as a real failure does", async () => {
  await using model = mockModel();
  const failing = (name: string, errorFunction?: null | ((_: unknown, error: unknown) => string)) =>
    tool({
      name,
      description: "",
      parameters,
      errorFunction,
      execute: () => Promise.reject(new Error("real")),
    });
  const tools = [
    failing("plain"),
    failing("frank", (_, error) => `Sorry: ${(error as Error).message}`),
    failing("fatal", null),
  ];
  const agent = openaiAgent("own", new Agent({ name: "Clerk", model: chat(model.url), tools }));
  const fault = (tool: string) => ({ task: `do:call ${tool}`, faults: [{ tool, error: "down" }] });
  const [real, plain, frank, fatal] = await trialsOf(agent, [
    "do:call plain",
    ...["plain", "frank", "fatal"].map(fault),
  ]);
  assert.match(real.of("tool_call")[0].error!, /An error occurred/);
  assert.equal(plain.answer, real.answer);
  assert.equal(frank.answer, "Got Sorry: down");
  assert.deepEqual([fatal.failure_class, /down/.test(fatal.error!)], ["AGENT_ERROR", true]);
});

Deno.test("a hosted tool's call is recorded from the Responses API, and a fault on it is refused", async () => {
  await using model = mockModel(() =>
    Response.json({
      id: "r",
      status: "completed",
      output: [
        {
          type: "web_search_call",
          id: "w",
          status: "completed",
          action: { type: "search", query: "q" },
        },
        {
          type: "message",
          id: "m",
          role: "assistant",
          status: "completed",
          content: [{ type: "output_text", text: "Found", annotations: [] }],
        },
      ],
      usage: {
        input_tokens: 100,
        input_tokens_details: { cached_tokens: 40 },
        output_tokens: 50,
        total_tokens: 150,
      },
    })
  );
  for (const fetch of [undefined, modelFetch()]) {
    const runner = new Runner({
      modelProvider: new OpenAIProvider({ openAIClient: client(model.url, fetch) }),
    });
    const agent = openaiAgent(
      "web",
      new Agent({ name: "Web", model: "mock", tools: [webSearchTool()] }),
      { runner },
    );
    const [trial] = await trialsOf(agent, ["Search"]);
    assert.deepEqual([trial.answer, trial.model, trial.input_tokens, trial.output_tokens], [
      "Found",
      "mock",
      100,
      50,
    ]);
    assert.equal(trial.of("model_call")[0].cached_tokens, 40);
    assert.deepEqual(trial.of("tool_call").map(({ tool, args }) => [tool, args]), [["web_search", {
      query: "q",
      type: "search",
    }]]);
    await assert.rejects(
      trialsOf(agent, [{ task: "a", faults: [{ tool: "web_search" }] }]),
      /cannot intercept/,
    );
  }
});

Deno.test("an OpenAI agent's own client replays through modelFetch, and its outage is unknown", async () => {
  using dir = tempDir();
  await using model = mockModel();
  const agentWith = (fetch?: typeof globalThis.fetch) =>
    openaiAgent(
      "own",
      new Agent({ name: "Clerk", model: chat(model.url, fetch), tools: [adder()] }),
    );
  for (const strict of [false, true]) {
    const [trial] = await trialsOf(agentWith(modelFetch()), ["do:add"], {
      cache: { dir: dir.path, strict },
    });
    assert.deepEqual([trial.answer, trial.steps, trial.input_tokens, model.requests.length], [
      "It is 5.",
      2,
      20,
      2,
    ]);
  }
  const [down] = await trialsOf(agentWith(), ["do:status 503"]);
  assert.equal(down.failure_class, "INFRASTRUCTURE_FAILURE");
});

unknownTools(
  "an OpenAI agent",
  (url, readOnly) =>
    openaiAgent("own", new Agent({ name: "Clerk", model: chat(url), tools: [adder()] }), {
      readOnly,
    }),
);

Deno.test("a missing key stops the run, and fails no trial", async () => {
  const keyless = () => new OpenAI({ apiKey: null, adminAPIKey: null });
  const modelProvider = { getModel: () => new OpenAIChatCompletionsModel(keyless(), "mock") };
  const agent = openaiAgent("own", new Agent({ name: "Clerk" }), {
    runner: new Runner({ modelProvider }),
  });
  await assert.rejects(trialsOf(agent, ["do:add"]), {
    name: "InputError",
    message: /Missing credentials/,
  });
});
