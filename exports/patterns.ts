export type {
  Decision,
  DecisionState,
  FinalAnswer,
  Handoff,
  Malformed,
  ModelBackend,
  Peer,
  Plan,
  Think,
  ToolCall,
} from "../src/agent/backend.ts";
export { modelBackend } from "../src/agent/model_backend.ts";
export { type AgentFactory, builtinAgent } from "../src/agent/builtin_agent.ts";
export type { PatternOptions } from "../src/agent/pattern.ts";
export { react } from "../src/agent/patterns/react.ts";
export { planExecute, type PlanExecuteOptions } from "../src/agent/patterns/plan_execute.ts";
export { supervisor } from "../src/agent/patterns/supervisor.ts";
export { swarm } from "../src/agent/patterns/swarm.ts";
export { mapReduce, type MapReduceOptions } from "../src/agent/patterns/map_reduce.ts";
export type { Specialist, TeamOptions } from "../src/agent/patterns/team.ts";
export {
  type Decider,
  ScriptedModel,
  type ScriptedModelOptions,
} from "../src/agent/scripted_model.ts";
export { type CaseSelection, selectCases } from "../src/case/select_cases.ts";
export {
  simulatedModel,
  type SimulatedModelOptions,
} from "../src/agent/simulated/simulated_model.ts";
export type { OfflineRecord } from "../src/harness/tools/database.ts";
export { offlineTools } from "../src/harness/tools/offline_tools.ts";
export { listBenchmarks } from "../src/benchmark/bundled.ts";
export {
  type Benchmark,
  type BenchmarkOptions,
  loadBenchmark,
} from "../src/benchmark/load_benchmark.ts";
export { extendRegistry, type Registry } from "../src/benchmark/registry.ts";
export { ablate, type AblateOptions, type Ablations } from "../src/analysis/ablate.ts";
export type { Variant } from "../src/analysis/ablate_variants.ts";
export { grounded, type GroundedOptions } from "../src/benchmark/grounded.ts";
