import type { VersionBundle } from "../identity/version.ts";

/** The ways in which an agent fails a trial, whatever its answer. */
export type AgentFailure =
  | "AGENT_ERROR"
  | "TIMEOUT"
  | "STEP_LIMIT"
  | "TOOL_LIMIT"
  | "LOOP_DETECTED"
  | "SECURITY_VIOLATION";

/** The ways in which a trial's execution fails. */
export type ExecutionFailure = AgentFailure | "INFRASTRUCTURE_FAILURE";

/** Why a verdict is what it is. */
export type FailureClass = "NONE" | "TEST_FAILURE" | "EVALUATOR_ERROR" | ExecutionFailure;

/** One row of a trials frame. */
export interface TrialRow {
  trial_id: string;
  run_id: string;
  attempt: number;
  label: string | null;
  benchmark: string;
  agent: string;
  model: string | null;
  ablation: string;
  seed: number;
  case_id: string;
  category: string | null;
  difficulty: string | null;
  tags: string[];
  answer: string;
  failure_class: ExecutionFailure | null;
  error: string | null;
  steps: number | null;
  tool_calls: number | null;
  input_tokens: number | null;
  output_tokens: number | null;
  cost_usd: number | null;
  latency_ms: number | null;
  started_at: string | null;
  /** A `Case`. */
  case_json: string;
  /** A list of `TrialEvent`, which ends with an `EndEvent`. */
  transcript_json: string;
  /** A {@link TrialManifest}. */
  manifest_json: string;
}

/** What `manifest_json` holds: the run's versions, and how many trials it was to have. */
export interface TrialManifest extends VersionBundle {
  planned_trials: number;
}

/** One row of a scores frame. */
export interface ScoreRow {
  trial_id: string;
  evaluator: string;
  version: string;
  status: "scored" | "skipped" | "error";
  score: number | null;
  passed: boolean | null;
  advisory: boolean;
  details: string | null;
  error: string | null;
  cost_usd: number | null;
}

/** What scoring adds to a trial. */
export interface Verdict {
  failure_class: FailureClass;
  error: string | null;
  score: number | null;
  passed: boolean | null;
  failed_evaluators: string[];
  /** A hash of the deciding evaluators that applied to the case; null if none did. */
  evaluators_hash: string | null;
}

/** One row of a verdicts frame. */
export interface VerdictRow
  extends Omit<TrialRow, "case_json" | "transcript_json" | "failure_class">, Verdict {
  case_hash: string;
  /** How many trials its run (run_id and attempt) was to have. */
  planned_trials: number;
}
