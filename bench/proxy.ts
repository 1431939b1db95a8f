/**
 * What the proxy adds to a call, and what a long trial stores.
 *
 *     deno run -A bench/proxy.ts
 *
 * A client in another process sends each request both straight to a scripted model on loopback and
 * through the proxy, in turn. Its history grows by one tool call and one result each time. The
 * first trial is slower, as the proxy's code is not yet compiled.
 */
import { median, sum } from "simple-statistics";
import { commandAgent, rows, run, toCases } from "../mod.ts";

const CALLS = 200;
const ROUNDS = 10;
const SYSTEM = "You look after orders, and follow the policy of the shop. ".repeat(100);

interface Timed {
  bytes: number;
  direct: number;
  proxied: number;
}

async function client(direct: string, stream: boolean): Promise<Timed[]> {
  const urls = { direct, proxied: Deno.env.get("OPENAI_BASE_URL")! };
  const tools = [{ type: "function", function: { name: "get_order", description: "Finds one" } }];
  const messages: object[] = [{ role: "system", content: SYSTEM }, { role: "user", content: "Go" }];
  const timings: Timed[] = [];
  for (let n = 0; n < CALLS; n++) {
    const body = JSON.stringify({ model: "m", messages, tools, stream });
    const timed = { bytes: body.length, direct: 0, proxied: 0 };
    for (const way of n % 2 ? ["direct", "proxied"] as const : ["proxied", "direct"] as const) {
      const start = performance.now();
      await (await fetch(`${urls[way]}/chat/completions`, { method: "POST", body })).text();
      timed[way] = performance.now() - start;
    }
    timings.push(timed);
    const content = `Order ${n}: ${"one more thing that was bought, ".repeat(30)}`;
    messages.push(turn(n), { role: "tool", tool_call_id: `call_${n}`, content });
  }
  return timings;
}

function turn(n: number): object {
  const call = { name: "get_order", arguments: `{"id":${n}}` };
  const tool_calls = [{ index: 0, id: `call_${n}`, type: "function", function: call }];
  return { role: "assistant", content: `Now for order ${n}.`, tool_calls };
}

async function reply(request: Request): Promise<Response> {
  const { messages, stream } = await request.json();
  const message = turn(messages.length / 2 - 1), finish_reason = "tool_calls";
  const usage = { prompt_tokens: 100, completion_tokens: 10 };
  if (!stream) return Response.json({ choices: [{ message, finish_reason }], usage });
  const chunks = [{ choices: [{ delta: message }] }, { choices: [{ finish_reason }], usage }];
  const text = [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"]
    .map((data) => `data: ${data}\n\n`).join("");
  return new Response(text, { headers: { "content-type": "text/event-stream" } });
}

async function measure(): Promise<void> {
  await using model = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen(): void {} }, reply);
  const upstream = `http://127.0.0.1:${model.addr.port}/v1`;
  const command = [Deno.execPath(), "run", "-A", import.meta.filename!, upstream, "{task}"];
  const tasks = Array.from({ length: 2 * ROUNDS }, (_, n) => n % 2 ? "streamed" : "whole");
  const trials = await run(
    toCases(tasks.map((task, n) => ({ id: `${task} ${n}`, task }))),
    commandAgent("client", command, { upstream, apiKey: "none" }),
    { store: false, progress: false, concurrency: 1, limits: { steps: CALLS } },
  );
  const byKind = Map.groupBy(rows(trials), ({ case_id }) => case_id.split(" ")[0]);
  console.table([...byKind].map(([replies, ofKind]) => {
    const timings = ofKind.map(({ answer, error }): Timed[] => {
      if (error) throw new Error(error);
      return JSON.parse(answer!);
    });
    const [{ transcript_json, answer }] = ofKind, [first] = timings;
    // The answer is only this benchmark's timings.
    const stored = transcript_json.length - JSON.stringify(answer).length;
    return {
      replies,
      "ms added, to 50 KB": added(timings.flat(), 0, 50),
      "in the first trial": added(first, 0, 50),
      "from 150 KB": added(timings.flat(), 150, Infinity),
      "stored / last request": +(stored / first.at(-1)!.bytes).toFixed(2),
      "stored / all requests": +(stored / sum(first.map(({ bytes }) => bytes))).toFixed(3),
    };
  }));
}

/** The median of what the proxy added to the requests of some sizes, in KB. */
function added(timings: Timed[], from: number, to: number): number {
  const within = timings.filter(({ bytes }) => bytes >= from * 1000 && bytes < to * 1000);
  return +median(within.map(({ direct, proxied }) => proxied - direct)).toFixed(2);
}

const [upstream, task] = Deno.args;
if (upstream === undefined) await measure();
else console.log(JSON.stringify(await client(upstream, task === "streamed")));
