export { defineModel, type ModelOptions, type ModelReply } from "../src/model/define_model.ts";
export {
  FakeLLM,
  type FakeOptions,
  type FakeReply,
  type FakeScript,
} from "../src/model/fake_llm.ts";
export type { RetryOptions } from "../src/model/retry.ts";
export type { Prices, Usage } from "../src/model/usage.ts";
export { modelFetch, type ModelFetchOptions } from "../src/model/model_fetch.ts";
export { modelFromSpec } from "../src/model/model_from_spec.ts";
export { anthropic, type AnthropicOptions } from "../src/model/provider/anthropic.ts";
export { openai, type OpenAIOptions } from "../src/model/provider/openai.ts";
export {
  openaiCompatible,
  type OpenAICompatibleOptions,
} from "../src/model/provider/openai_compatible.ts";
export type { ProviderOptions } from "../src/model/provider/provider_model.ts";
export { estimateCost, type EstimateOptions } from "../src/run/estimate_cost.ts";
export type { ControlOptions } from "../src/model/controls.ts";
export type {
  AssistantMessage,
  ChatMessage,
  ChatReply,
  ChatRequest,
  Model,
  RequestedCall,
  ToolSpec,
} from "../src/model/model.ts";
