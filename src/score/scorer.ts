import type { Case } from "../case/case.ts";
import { WorkScope } from "../harness/scope.ts";
import { InputError, messageOf } from "../input/errors.ts";
import { type Controls, prepareUnder } from "../model/controls.ts";
import type { Redactor } from "../security/redact.ts";
import type { EvaluatorId } from "../store/manifest.ts";
import type { ScoreRow } from "../trial/trial.ts";
import { StopError } from "../work/errors.ts";
import type { Batch } from "../work/schedule.ts";
import type { Evaluation, Evaluator } from "./evaluator.ts";
import { type ScoredTrial, StoredResult } from "./result.ts";

/** What scoring is held to. */
export interface ScorerOptions {
  controls: Controls | undefined;
  redactor: Redactor;
  timeoutMs?: number;
}

const DEFAULT_TIMEOUT_MS = 300_000;

/** Applies a set of evaluators to trials, each in isolation. */
export class Scorer {
  readonly ids: readonly EvaluatorId[];
  readonly #evaluators: readonly Evaluator[];
  readonly #options: ScorerOptions;

  constructor(evaluators: readonly Evaluator[], options: ScorerOptions) {
    if (!Array.isArray(evaluators)) {
      throw new InputError("Cannot score: evaluators must be a list, such as [answer()]");
    }
    const names = new Set<string>();
    for (const [index, evaluator] of evaluators.entries()) {
      if (typeof evaluator?.evaluate !== "function") {
        const hint = typeof evaluator === "function"
          ? "call it, or wrap it in defineEvaluator"
          : "use defineEvaluator";
        throw new InputError(`Cannot score: item ${index + 1} is not an evaluator (${hint})`);
      }
      if (names.has(evaluator.name)) {
        throw new InputError(
          `Cannot score: two evaluators are named "${evaluator.name}". Give each a name of its own`,
        );
      }
      names.add(evaluator.name);
    }
    this.#evaluators = evaluators;
    this.#options = options;
    this.ids = evaluators.map(({ name, version, advisory = false }) => ({
      name,
      version,
      advisory,
    }));
  }

  /** Checks the evaluators' models, before any work is done. */
  async prepare(): Promise<void> {
    for (const model of new Set(this.#evaluators.flatMap(({ models = [] }) => models))) {
      await prepareUnder(this.#options.controls, async () => await model.prepare?.());
    }
  }

  /** One row an evaluator. A row in `earlier` that is not an error is kept. No promise unless one waits. */
  score(
    trial: ScoredTrial,
    batch: Batch,
    earlier?: readonly ScoreRow[],
  ): ScoreRow[] | Promise<ScoreRow[]> {
    let waits = false;
    const rows = this.#evaluators.map((evaluator, index) => {
      const row = earlier?.find(({ evaluator: name, status }) =>
        name === evaluator.name && status !== "error"
      ) ??
        this.#apply(index, trial, batch);
      waits ||= row instanceof Promise;
      return row;
    });
    return waits ? Promise.all(rows) : rows as ScoreRow[];
  }

  #apply(index: number, trial: ScoredTrial, batch: Batch): ScoreRow | Promise<ScoreRow> {
    const evaluator = this.#evaluators[index];
    const { controls, redactor, timeoutMs = DEFAULT_TIMEOUT_MS } = this.#options;
    const { name, version, advisory } = this.ids[index];
    const row: ScoreRow = {
      trial_id: trial.trial_id,
      evaluator: name,
      version,
      status: "skipped",
      score: null,
      passed: null,
      advisory,
      details: null,
      error: null,
      cost_usd: 0,
    };
    if (trial.failure_class === "INFRASTRUCTURE_FAILURE") return row;
    const testCase: Case = JSON.parse(trial.case_json);
    const { expected } = testCase;
    const scope = new WorkScope({
      batch,
      controls,
      repeat: `${trial.seed}\n${testCase.id}\n${name}`,
      timeoutMs,
    });
    const finish = ({ score, passed, details, error }: Partial<Evaluation>): ScoreRow => {
      const valid = !error && typeof score === "number" && score >= 0 && score <= 1 &&
        typeof passed === "boolean";
      row.status = valid ? "scored" : "error";
      if (valid) {
        row.score = score;
        row.passed = passed;
      } else row.error = redactor.text(error || "it gave no score from 0 to 1", expected);
      if (details) row.details = redactor.text(details, expected);
      row.cost_usd = scope.costUsd;
      return row;
    };
    // A stop is no finding: the trial stays unscored, for a resume.
    const erred = (thrown: unknown): ScoreRow => {
      if (thrown instanceof StopError) batch.halt(thrown);
      batch.signal.throwIfAborted();
      return finish({ error: messageOf(thrown) });
    };
    try {
      if (evaluator.applies?.(testCase) === false) return row;
      const evaluation = scope.run(() => evaluator.evaluate(testCase, new StoredResult(trial)));
      return evaluation instanceof Promise
        ? evaluation.then(finish).catch(erred)
        : finish(evaluation);
    } catch (thrown) {
      return erred(thrown);
    }
  }
}
