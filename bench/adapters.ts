// What the adapters cost. The frameworks' real clients ask a simulated model that answers at once:
// over loopback HTTP, and from memory, which leaves nothing in the bare time but the framework's own
// code. A live model only shrinks the ratios. Pass --cpu for CPU time, on a busy machine.
import process from "node:process";
import { tool as chainTool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import * as sdk from "@openai/agents";
import OpenAI from "openai";
import { median } from "simple-statistics";
import { type Agent, defineAgent, defineTool, denoAgent, run, toCases, z } from "../mod.ts";
import { langgraph } from "../src/agent/adapters/langgraph.ts";
import { openaiAgent } from "../src/agent/adapters/openai_agents.ts";
import caller, { CALLS as PROCESS_CALLS } from "./adapters_caller.ts";

const TRIALS = 60;
const CALLS = 3;
const ROUNDS = 11;
const WARM_UP = 3;

const numbers = z.object({ a: z.number(), b: z.number() });
const about = { name: "add", description: "Adds two numbers" };
const sum = ({ a, b }: z.infer<typeof numbers>): number => a + b;
const cases = toCases(Array.from({ length: TRIALS }, (_, id) => ({ id, task: "Add them up" })));

/** Runs every case, and gives the sum of the trials' own times, which leaves out a process's start. */
async function adapted(agent: Agent, calls: number): Promise<number> {
  const tools = calls === CALLS ? [] : [defineTool({ ...about, input: numbers, run: sum })];
  const trials = await run(cases, agent, { tools, store: false, progress: false, concurrency: 1 });
  const whole = [...trials.getColumn("tool_calls")].every((made) => made === calls);
  if (!whole || [...trials.getColumn("error")].some(Boolean)) {
    throw new Error(`${agent.name} failed`);
  }
  return trials.getColumn("latency_ms").sum();
}

async function time(work: () => Promise<unknown>): Promise<number> {
  const start = now();
  await work();
  return now() - start;
}

function now(): number {
  if (!Deno.args.includes("--cpu")) return performance.now();
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Times the two in turn, and gives each round's pair. */
async function rounds(
  bare: () => Promise<number>,
  through: () => Promise<number>,
): Promise<number[][]> {
  const pairs = [];
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    pairs.push(
      round % 2 ? [await bare(), await through()] : [await through(), await bare()].reverse(),
    );
  }
  return pairs.slice(WARM_UP);
}

function reply(_url: unknown, init?: RequestInit): Promise<Response> {
  const { messages } = JSON.parse(String(init?.body));
  const a = (messages.length - 1) / 2;
  const call = {
    id: `c${a}`,
    type: "function",
    function: { name: "add", arguments: `{"a":${a},"b":1}` },
  };
  const message = {
    role: "assistant",
    ...a < CALLS ? { content: null, tool_calls: [call] } : { content: "Done" },
  };
  return Promise.resolve(Response.json({
    id: `r${a}`,
    model: "simulated",
    choices: [{ index: 0, message, finish_reason: a < CALLS ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: 10, completion_tokens: 4, total_tokens: 14 },
  }));
}

async function framework(agent: Agent, once: () => Promise<unknown>): Promise<void> {
  const pairs = await rounds(() =>
    time(async () => {
      for (let trial = 0; trial < TRIALS; trial++) await once();
    }), () => time(() => adapted(agent, CALLS)));
  const bareMs = median(pairs.map(([bare]) => bare)) / TRIALS;
  const added = 100 * (median(pairs.map(([bare, through]) => through / bare)) - 1);
  console.log(
    `${agent.name}: a whole run adds ${added.toFixed(1)}% (${
      (bareMs * added / 100).toFixed(2)
    } ms) ` +
      `to the bare ${bareMs.toFixed(2)} ms a trial of ${CALLS} calls (target: under 20%)`,
  );
}

const isolated = denoAgent("process", new URL("adapters_caller.ts", import.meta.url));
const pairs = await rounds(
  () => adapted(defineAgent("inline", caller), PROCESS_CALLS),
  () => adapted(isolated, PROCESS_CALLS),
);
const addedMs = median(pairs.map(([inline, apart]) => apart - inline)) / TRIALS / PROCESS_CALLS;
console.log(`process: adds ${addedMs.toFixed(3)} ms to a tool call (target: under 2 ms)`);

await using server = Deno.serve(
  { hostname: "127.0.0.1", port: 0, onListen() {} },
  async (request) => reply(request.url, { body: await request.text() }),
);
const baseURL = `http://127.0.0.1:${server.addr.port}/v1`;

// Each side has objects of its own, since an adapter hooks those that it is given.
for (const [route, fetch] of [["over loopback", undefined], ["from memory", reply]] as const) {
  const graph = (): ReturnType<typeof createReactAgent> =>
    createReactAgent({
      llm: new ChatOpenAI({
        model: "simulated",
        apiKey: "none",
        configuration: { baseURL, fetch },
      }),
      tools: [chainTool(sum, { ...about, schema: numbers })],
    });
  const bareGraph = graph();
  await framework(
    langgraph(`LangGraph, ${route}`, graph()),
    () => bareGraph.invoke({ messages: [{ role: "user", content: "Add them up" }] }),
  );

  const clerk = (): sdk.Agent =>
    new sdk.Agent({
      name: "Clerk",
      model: new sdk.OpenAIChatCompletionsModel(
        new OpenAI({ apiKey: "none", baseURL, fetch }),
        "simulated",
      ),
      tools: [sdk.tool({ ...about, parameters: numbers, execute: sum })],
    });
  const [bareClerk, runner] = [clerk(), new sdk.Runner({ tracingDisabled: true })];
  await framework(
    openaiAgent(`OpenAI Agents, ${route}`, clerk()),
    () => runner.run(bareClerk, "Add them up"),
  );
}
