// deno-lint-ignore-file no-import-prefix
import assert from "node:assert/strict";
import { tool as chainTool } from "npm:@langchain/core@0.3.80/tools";
import { createReactAgent } from "npm:@langchain/langgraph@0.4.9/prebuilt";
import { ChatOpenAI } from "npm:@langchain/openai@0.6.7";
import { Agent, OpenAIProvider, Runner, tool } from "npm:@openai/agents@0.3.9";
import { langgraph } from "../../../../src/agent/adapters/langgraph.ts";
import { openaiAgent } from "../../../../src/agent/adapters/openai_agents.ts";
import { add, contract, trialsOf } from "../../../agent/adapters/_contract.ts";

const ownTools = (wipe) => [
  [({ a, b }) => a + b, "add", structuredClone(add.parameters)],
  [wipe, "wipe", { type: "object", properties: {} }],
];

const llmAt = (baseURL) =>
  new ChatOpenAI({ model: "mock", apiKey: "none", maxRetries: 0, configuration: { baseURL } });

contract("LangGraph 0.4 with its own tools", ({ url, wipe }) => {
  const tools = ownTools(wipe).map(([run, name, schema]) => chainTool(run, { name, schema }));
  return langgraph("old", createReactAgent({ llm: llmAt(url), tools }));
}, { own: true });

contract(
  "LangGraph 0.4 with the run's tools",
  ({ url }) => langgraph("old", (tools) => createReactAgent({ llm: llmAt(url), tools })),
);

function adapt(baseURL, toolsOf) {
  const modelProvider = new OpenAIProvider({ baseURL, apiKey: "none", useResponses: false });
  const build = (lent) => new Agent({ name: "Clerk", model: "mock", tools: toolsOf(lent) });
  return openaiAgent("old", build, { runner: new Runner({ modelProvider }) });
}

contract(
  "OpenAI Agents 0.3 with its own tools",
  ({ url, wipe }) =>
    adapt(
      url,
      () =>
        ownTools(wipe).map(([execute, name, parameters]) =>
          tool({ name, description: name, parameters, strict: false, execute })
        ),
    ),
  { own: true },
);

contract("OpenAI Agents 0.3 with the run's tools", ({ url }) => adapt(url, (lent) => lent));

Deno.test("an agent from another copy of the SDK needs that copy's runner", async () => {
  await assert.rejects(
    trialsOf(openaiAgent("old", new Agent({ name: "Clerk" })), ["a"]),
    /Pass a runner/,
  );
});
