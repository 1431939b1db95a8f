import { httpAgent } from "@assize/evals";
import { add, check } from "./sums.ts";

const agent = httpAgent("http", Deno.env.get("OPENAI_BASE_URL") ?? "https://api.openai.com/v1", {
  format: "openai",
  model: Deno.env.get("MODEL"),
  headers: { Authorization: `Bearer ${Deno.env.get("OPENAI_API_KEY")}` },
  calls: "gateway",
});
await check(agent, [add]);
