export { defineModel, type ModelOptions, type ModelReply } from "../src/model/define_model.ts";
export {
  FakeLLM,
  type FakeOptions,
  type FakeReply,
  type FakeScript,
} from "../src/model/fake_llm.ts";
export type { RetryOptions } from "../src/model/retry.ts";
export type { Prices, Usage } from "../src/model/usage.ts";
