import type { AgentContext } from "@assize/evals";

export default async function (ctx: AgentContext): Promise<string> {
  const [a, b] = ctx.task.match(/\d+/g)!.map(Number);
  const add = () => ctx.call("add", { a, b });
  return `It is ${await add().catch(add)}.`;
}
