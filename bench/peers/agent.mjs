// The overhead workload's agent, for the peers that run on Node.
import process from "node:process";

const waitMs = Number(process.env.WAIT_MS);
const give = (value) =>
  waitMs ? new Promise((resolve) => setTimeout(resolve, waitMs, value)) : value;
const tools = {
  lookup: ({ n }) => give(n),
  add: ({ a, b }) => give(a + b),
  format: ({ n }) => give(String(n)),
};

export const cases = Array.from(
  { length: Number(process.env.CASES) },
  (_, i) => ({ i, task: `What is ${i} + ${i + 1}?`, sum: 2 * i + 1 }),
);

export async function agent(i) {
  const calls = [];
  const call = async (tool, args) => {
    const result = await tools[tool](args);
    calls.push({ tool, args, result });
    return result;
  };
  const a = await call("lookup", { n: i });
  const sum = await call("add", { a, b: i + 1 });
  return { answer: `The sum is ${await call("format", { n: sum })}.`, calls };
}

export const lastNumber = (text) => Number(text.match(/-?\d+/g)?.at(-1));
