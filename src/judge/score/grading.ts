import { tryParseJson } from "../../base/identity/json.ts";
import { mean } from "../../base/stats/describe.ts";
import type { ScoreRow } from "../../record/trial/trial.ts";
import { asBefore, passedBefore } from "./regraded.ts";

/** What a verdict's `grading_json` holds. */
export interface GradingRecord {
  /** Whether it passed each evaluator that applied, advisory ones too. Null for an error. */
  passed: Record<string, boolean | null>;
  /** What 0.1.0 would have made of it, if an evaluator has been corrected since and now differs. */
  uncorrected?: { passed: boolean; score: number };
}

/** Reads a `grading_json`. A frame that was made by hand, or by 0.1.0, has none. */
export function readGrading(json: string | null): GradingRecord | undefined {
  return json === null ? undefined : tryParseJson(json) as GradingRecord | undefined;
}

/** The part of a score that a verdict rests on. */
export type VerdictScore = Omit<ScoreRow, "details" | "cost_usd"> & Partial<ScoreRow>;

/** A trial's `grading_json`. `decided` says that its scores alone decided it. */
export function gradingOf(applied: readonly VerdictScore[], decided: boolean): string {
  const grading: GradingRecord = { passed: {} };
  for (const { evaluator, passed, details, advisory } of applied) {
    grading.passed[evaluator] = passed;
    if (decided && !advisory && passed !== null && passedBefore({ passed, details }) !== passed) {
      grading.uncorrected = uncorrected(applied);
    }
  }
  return JSON.stringify(grading);
}

function uncorrected(scores: readonly VerdictScore[]): GradingRecord["uncorrected"] {
  const deciding = scores.filter(({ advisory }) => !advisory).map(({ score, passed, details }) =>
    passed === null ? { passed: false, score: 0 } : asBefore({ passed, score: score!, details })
  );
  return {
    passed: deciding.every(({ passed }) => passed),
    score: mean(deciding.map(({ score }) => score))!,
  };
}
