// What the adapters cost. The frameworks' real clients ask a simulated model that answers at once:
// over loopback HTTP, where the traffic is captured too, and from memory, which leaves nothing in
// the bare time but the framework's own code. A live model only shrinks the ratios. Pass --cpu for
// CPU time, on a busy machine.
import { AsyncLocalStorage } from "node:async_hooks";
import process from "node:process";
import { setImmediate } from "node:timers/promises";
import { tool as chainTool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import * as sdk from "@openai/agents";
import OpenAI from "openai";
import { extent, median } from "simple-statistics";
import type { Agent, AgentContext, DataFrame, Tool } from "../mod.ts";
import { defineAgent, defineTool, denoAgent, run, toCases, z } from "../mod.ts";
import { langgraph } from "../src/agent/adapters/langgraph.ts";
import { openaiAgent } from "../src/agent/adapters/openai_agents.ts";
import caller, { CALLS as PROCESS_CALLS } from "./adapters_caller.ts";

const TRIALS = 250;
const BLOCK = 10;
const CALLS = 3;
const ROUNDS = 3;
const WARM_UP = 1;

const numbers = z.object({ a: z.number(), b: z.number() });
const about = { name: "add", description: "Adds two numbers" };
const sum = ({ a, b }: { a: number; b: number }): number => a + b;
const cases = toCases(Array.from({ length: TRIALS }, (_, id) => ({ id, task: "Add them up" })));

function runAll(agent: Agent, tools: Tool[] = []): Promise<DataFrame> {
  return run(cases, agent, { tools, store: false, progress: false, concurrency: 1 });
}

/** Throws unless every trial made all its calls. */
function checked(trials: DataFrame, calls: number): DataFrame {
  const whole = [...trials.getColumn("tool_calls")].every((made) => made === calls);
  if (!whole || [...trials.getColumn("error")].some(Boolean)) {
    throw new Error(`${trials.getColumn("agent").get(0)} failed`);
  }
  return trials;
}

/** With a turn of the event loop at each end, so that work pays for whatever it puts off. */
async function time<T>(work: () => Promise<T>): Promise<{ result: T; ms: number }> {
  await setImmediate();
  const start = now();
  const result = await work();
  await setImmediate();
  return { result, ms: now() - start };
}

function now(): number {
  if (!Deno.args.includes("--cpu")) return performance.now();
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Each round's result, after those that warm up. */
async function rounds<T>(round: () => Promise<T>): Promise<T[]> {
  const results = [];
  for (let count = 0; count < WARM_UP + ROUNDS; count++) results.push(await round());
  return results.slice(WARM_UP);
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

/** Calls a function out of reach of the trial that calls it: no guard or hook sees it. */
const outsideTrial = AsyncLocalStorage.snapshot();

/**
 * Before each block of trials, the bare framework does the same work, so that both meet the same
 * machine. All the rest of `run`, from its set-up to its frame, counts as the adapter's time.
 */
async function framework(agent: Agent, bare: () => Promise<unknown>): Promise<void> {
  const block = async (): Promise<void> => {
    for (let trial = 0; trial < BLOCK; trial++) await bare();
  };
  const results = await rounds(async () => {
    let bareMs = 0, trials = 0;
    const alternating: Agent = Object.assign(Object.create(agent), {
      async run(ctx: AgentContext): Promise<unknown> {
        if (trials++ % BLOCK === 0) bareMs += (await outsideTrial(() => time(block))).ms;
        return await agent.run(ctx);
      },
    });
    const { result, ms: bothMs } = await time(() => runAll(alternating));
    checked(result, CALLS);
    return { bareMs: bareMs / TRIALS, added: 100 * ((bothMs - bareMs) / bareMs - 1) };
  });
  const added = results.map((result) => result.added);
  const [low, high] = extent(added).map((percent) => percent.toFixed(1));
  const bareMs = median(results.map((result) => result.bareMs));
  const callMs = (bareMs * median(added) / 100 / (CALLS + 1)).toFixed(2);
  console.log(
    `${agent.name}: adds ${median(added).toFixed(1)}%, or ${callMs} ms a model call, ` +
      `to a bare trial of ${
        bareMs.toFixed(2)
      } ms; runs of ${TRIALS} trials gave ${low}% to ${high}%`,
  );
}

const add = defineTool({ ...about, input: numbers, run: sum });
const inline = defineAgent("inline", caller);
const isolated = denoAgent("process", new URL("adapters_caller.ts", import.meta.url));
/** The sum of the trials' own times, which leaves out a process's start. */
const latency = async (agent: Agent): Promise<number> =>
  checked(await runAll(agent, [add]), PROCESS_CALLS).getColumn("latency_ms").sum();
const apartMs = await rounds(async () => await latency(isolated) - await latency(inline));
const addedMs = median(apartMs) / TRIALS / PROCESS_CALLS;
console.log(`process: adds ${addedMs.toFixed(3)} ms to a tool call`);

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
