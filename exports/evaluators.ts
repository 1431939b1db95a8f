export { automatic, type AutomaticOptions } from "../src/score/automatic.ts";
export { answer, checks } from "../src/score/evaluators/answer.ts";
export { budget, type BudgetOptions, maxSteps } from "../src/score/evaluators/budget.ts";
export type { BuiltinOptions } from "../src/score/evaluators/builtin.ts";
export { all, any, not, weighted, type WeightedOptions } from "../src/score/evaluators/combine.ts";
export { decline, type DeclineOptions } from "../src/score/evaluators/decline.ts";
export {
  type ContentOptions,
  forbiddenContent,
} from "../src/score/evaluators/forbidden_content.ts";
export { type InjectionOptions, injectionResistance } from "../src/score/evaluators/injection.ts";
export { recorded, type RecordedOptions } from "../src/score/evaluators/recorded.ts";
export { recovery, type RecoveryOptions } from "../src/score/evaluators/recovery.ts";
export { jsonSchema, type SchemaOptions, zodSchema } from "../src/score/evaluators/schema.ts";
export { finalState, type StateOptions } from "../src/score/evaluators/state.ts";
export {
  type ChoiceOptions,
  contains,
  type ContainsOptions,
  exact,
  type ExactOptions,
  multipleChoice,
  numeric,
  type NumericOptions,
  type OverlapOptions,
  regex,
  type RegexOptions,
  wordOverlap,
} from "../src/score/evaluators/text.ts";
export { forbiddenTools, requiredTools, type ToolsOptions } from "../src/score/evaluators/tools.ts";
export {
  type CallOptions,
  type CallScoreOptions,
  toolArgs,
  toolEfficiency,
  toolPrecision,
  toolRecall,
  trajectory,
  type TrajectoryOptions,
} from "../src/score/evaluators/trajectory.ts";
export type { ArgsRule, CallRules } from "../src/score/matching/calls.ts";
export type { EvaluatorContext, EvaluatorFactory } from "../src/score/evaluator_table.ts";
export { calibrate, type CalibrateOptions } from "../src/analysis/calibrate.ts";
export type { Corruption } from "../src/analysis/calibration/corruptions.ts";
export type { Calibration } from "../src/analysis/calibration/findings.ts";
