import { defineAgent, defineTool, evaluate, toCases, z } from "../../mod.ts";

/** What would run, or break out of its element, if a page took it for markup. */
export const MARKUP =
  `</pre></td>"'><script>document.title="ran"</script><img src=x onerror="document.title='ran'">`;

export const add = defineTool({
  name: "add",
  description: "Adds two numbers",
  input: z.object({ a: z.number(), b: z.number() }),
  run: ({ a, b }) => a + b,
});

/** Twelve sums, `sum-1` to `sum-12`. The first meets a fault. */
export const CASES = toCases(Array.from({ length: 12 }, (_, i) => ({
  id: `sum-${i + 1}`,
  task: `${i + 1} + 10?`,
  expected: i + 11,
  category: i % 2 === 0 ? "odd" : "even",
  faults: i === 0 ? [{ tool: "add", error: "the adder is warming up" }] : [],
})));

/** Adds rightly up to `limit`. Beyond it, it adds the wrong number, and answers with markup. */
export function adder(limit: number) {
  return defineAgent("adder", async (ctx) => {
    const a = parseInt(ctx.task);
    ctx.state.set("seen", a);
    const args = { a, b: a > limit ? 100 : 10 };
    const total = await ctx.call("add", args).catch(() => ctx.call("add", args));
    return `${a > limit ? MARKUP : "It is"} ${total}`;
  }, { params: limit });
}

/** Stores the sweeps `before` (two seeds, all pass) and `after` (two seeds, sums 5 to 12 fail). */
export async function fillStore(store: string) {
  const options = { tools: [add], benchmark: "sums", seeds: [1, 2], store };
  return {
    before: await evaluate(CASES, adder(12), undefined, { ...options, label: "before" }),
    after: await evaluate(CASES, adder(4), undefined, { ...options, label: "after" }),
  };
}
