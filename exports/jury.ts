export { toBallots, type ToBallotsOptions } from "../src/jury/to_ballots.ts";
export { consensus, type ConsensusOptions, type QuorumOptions } from "../src/jury/consensus.ts";
export type { ConsensusMethod } from "../src/jury/methods.ts";
export type { Labels } from "../src/jury/labels.ts";
export type { Predictor } from "../src/jury/predictor.ts";
export {
  calibrateJury,
  type JuryCalibration,
  type MetricCalibration,
} from "../src/jury/calibration.ts";
export { loadCalibration, saveCalibration } from "../src/jury/calibration_file.ts";
export { compareConsensus, type CompareConsensusOptions } from "../src/jury/compare_consensus.ts";
export { disagreement, type DisagreementOptions } from "../src/jury/disagreement.ts";
export { agreement, type AgreementOptions } from "../src/jury/agreement.ts";
export {
  correctedPassRate,
  type CorrectedPassRateOptions,
} from "../src/jury/corrected_pass_rate.ts";
export { type LabelSheetOptions, loadLabels, saveLabelSheet } from "../src/jury/label_sheet.ts";
export { loadSkills } from "../src/skill/load_skills.ts";
export type { Scale, Skill, SkillKind } from "../src/skill/skill.ts";
export type { JudgingOptions, Juror, ProtocolOptions } from "../src/jury/jurors.ts";
export {
  type JudgedEvaluatorOptions,
  jury,
  type JuryOptions,
  llmJudge,
  type LlmJudgeOptions,
} from "../src/jury/judge.ts";
export { deliberate, type DeliberateOptions } from "../src/jury/deliberate.ts";
export { loadBallots } from "../src/jury/ballot_store.ts";
export { loadTraps, type LoadTrapsOptions } from "../src/case/traps/load_traps.ts";
export { planTraps, type TrapPlan } from "../src/case/traps/plan_traps.ts";
export type { Severity } from "../src/case/traps/trap.ts";
export { conductor, type ConductorOptions } from "../src/agent/conductor.ts";
export { type TrapModels, trapModels } from "../src/jury/trap_models.ts";
export { trapResults } from "../src/analysis/trap_results.ts";
export { summarizeTraps, type SummarizeTrapsOptions } from "../src/analysis/trap_summary.ts";
