// The overhead workload with no framework: the same calls and checks, and one fixed-form JSON line
// a case. Arguments: CASES FOLDER [open], where `open` keeps the file open between lines.
import { appendFileSync, openSync } from "node:fs";

const [count, folder, mode] = Deno.args;
const path = `${folder}/results.jsonl`;
const file = mode === "open" ? openSync(path, "a") : path;
const tools: Record<string, (args: Record<string, number>) => Promise<number | string>> = {
  lookup: ({ n }) => Promise.resolve(n),
  add: ({ a, b }) => Promise.resolve(a + b),
  format: ({ n }) => Promise.resolve(String(n)),
};

for (let i = 0; i < Number(count); i++) {
  const events: { type: string; tool: string; args?: object; result?: unknown }[] = [];
  const call = async (tool: string, args: Record<string, number>): Promise<number | string> => {
    events.push({ type: "tool_call", tool, args });
    const result = await tools[tool](args);
    events.push({ type: "tool_result", tool, result });
    return result;
  };
  const a = Number(await call("lookup", { n: i }));
  const sum = Number(await call("add", { a, b: i + 1 }));
  const answer = `The sum is ${await call("format", { n: sum })}.`;
  const scores = [
    { name: "answer", passed: Number(answer.match(/-?\d+/g)?.at(-1)) === 2 * i + 1 },
    { name: "required_tools", passed: events.some(({ tool }) => tool === "add") },
    { name: "short", passed: answer.length < 80 },
  ];
  if (!scores.every(({ passed }) => passed)) throw new Error(`case ${i} failed`);
  const line = JSON.stringify({ task: `What is ${i} + ${i + 1}?`, answer, events, scores });
  appendFileSync(file, `${line}\n`);
}
