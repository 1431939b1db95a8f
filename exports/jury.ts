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
