import type { DataFrame } from "nodejs-polars";
import { scriptedAgent } from "../../agent/baselines/script.ts";
import { execute } from "../../run/execute.ts";
import type { RunOptions } from "../../run/options.ts";
import type { Scorer } from "../../score/scorer.ts";
import { decide } from "../../score/verdict.ts";
import type { ScoreRow, Verdict } from "../../trial/trial.ts";
import { schedule } from "../../work/schedule.ts";
import type { Spoiled } from "./corruptions.ts";
import type { Outcome } from "./findings.ts";
import { only, type Subject } from "./subjects.ts";

/** The script that a case is to be played with under a seed, and what to call it in a finding. */
export type Probe = (seed: number) => Spoiled;

/** Plays scripts through the harness and scores them. One scorer serves all, so a cap is shared. */
export class Prober {
  readonly #cases: DataFrame;
  readonly #subjects: readonly Subject[];
  readonly #scorer: Scorer;
  readonly #options: RunOptions;

  constructor(cases: DataFrame, subjects: readonly Subject[], scorer: Scorer, options: RunOptions) {
    this.#cases = cases;
    this.#subjects = subjects;
    this.#scorer = scorer;
    this.#options = options;
  }

  /** A trial for each seed of each case that has a probe. */
  async play(
    name: string,
    seeds: readonly number[],
    probeOf: (subject: Subject) => Probe | undefined,
  ): Promise<Outcome[]> {
    const plays = new Map(this.#subjects.flatMap((subject) => {
      const probe = probeOf(subject);
      if (probe === undefined) return [];
      return [[subject.case.id, {
        subject,
        bySeed: new Map(seeds.map((seed) => [seed, probe(seed)])),
      }]];
    }));
    if (plays.size === 0) return [];
    const played = (id: string, seed: number): Spoiled => plays.get(id)!.bySeed.get(seed)!;
    const { rows: trials } = await execute({
      cases: only(this.#cases, this.#subjects.map((subject) => plays.has(subject.case.id))),
      agents: [scriptedAgent(name, (id, seed) => played(id, seed).script)],
      evaluators: null,
      options: { ...this.#options, seeds },
      keep: (trial) => trial,
    });
    const outcomes: Outcome[] = [];
    const stop = await schedule(trials.length, async (index, batch) => {
      const trial = trials[index];
      const scores = await this.#scorer.score(trial, batch);
      const verdict = decide(trial, scores, this.#scorer.ids);
      const { passed, score } = verdict;
      const detail = passed ? played(trial.case_id, trial.seed).change : whyNot(verdict, scores);
      outcomes[index] = { subject: plays.get(trial.case_id)!.subject, passed, score, detail };
    }, { ...this.#options, noun: `trials of ${name} scored` });
    if (stop) throw stop;
    return outcomes;
  }
}

function whyNot(
  { failure_class, error, failed_evaluators }: Verdict,
  scores: readonly ScoreRow[],
): string {
  if (failure_class !== "TEST_FAILURE") return `${failure_class}: ${error}`;
  return scores.filter(({ evaluator }) => failed_evaluators.includes(evaluator))
    .map(({ evaluator, details }) => `${evaluator}: ${details ?? "failed"}`).join("; ");
}
