import { defineAgent, defineTool, run, toCases, z } from "../../mod.ts";

export const add = defineTool({
  name: "add",
  description: "Adds two numbers",
  input: z.object({ a: z.number(), b: z.number() }),
  output: z.number(),
  readOnly: true,
  run: ({ a, b }) => a + b,
});

export const sleep = (ms, signal?) =>
  new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    signal?.addEventListener("abort", () => resolve(clearTimeout(timer)));
  });

/** Runs one case through a function, and gives its trial with the transcript parsed. */
export async function trialOf(agent, options = {}, fields = {}) {
  const cases = toCases([{ id: "c1", task: "Do it.", ...fields }]);
  const trials = await run(cases, defineAgent("agent", agent), {
    tools: [add],
    store: false,
    ...options,
  });
  const [trial] = trials.toRecords();
  const events = JSON.parse(trial.transcript_json);
  return { ...trial, events, of: (type) => events.filter((event) => event.type === type) };
}
