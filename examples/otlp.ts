// Sends a run to an OpenTelemetry collector: deno run -A examples/otlp.ts [URL]
// With no URL, a receiver in this process stands in for one, and prints what arrives.
import { answer, defineTool, evaluate, FakeLLM, react, toCases, z } from "@assize/evals";
import { otlpExporter } from "@assize/evals/otel";

const receiver = Deno.serve(
  { hostname: "127.0.0.1", port: 0, onListen(): void {} },
  async (request) => {
    const { resourceSpans } = await request.json();
    for (const span of resourceSpans[0].scopeSpans[0].spans) console.log(span.name);
    return Response.json({});
  },
);

const add = defineTool({
  name: "add",
  description: "Adds two numbers",
  input: z.object({ a: z.number(), b: z.number() }),
  run: ({ a, b }) => a + b,
});
const model = new FakeLLM([{ calls: [{ name: "add", args: { a: 2, b: 3 } }] }, "It is 5."]);
const cases = toCases([{ task: "2 + 3?", expected: 5 }]);

const otlp = otlpExporter({ url: Deno.args[0] ?? `http://127.0.0.1:${receiver.addr.port}` });
await evaluate(cases, react(model), [answer()], {
  tools: [add],
  store: false,
  onTrial: otlp.onTrial,
});
console.log(await otlp.flush());

await receiver.shutdown();
