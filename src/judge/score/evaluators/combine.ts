import { z } from "zod";
import { InputError } from "../../../base/errors/errors.ts";
import { splitCorrection } from "../../../base/identity/correction.ts";
import type { Case } from "../../../record/case/case.ts";
import type { Finding } from "../checks/finding.ts";
import type { Evaluation, Evaluator } from "../evaluator.ts";
import { asBefore, noteRegrading, ownDetails, passedBefore } from "../regraded.ts";
import { builtin, type BuiltinOptions, listed } from "./builtin.ts";

/** Options of {@link weighted}. */
export interface WeightedOptions extends BuiltinOptions {
  /** The least weighted mean that passes. Default 0.5. */
  threshold?: number;
}

/** What one part found. */
interface Part {
  name: string;
  score: number;
  passed: boolean;
  details: string | null;
  weight: number;
}

interface Combination {
  kind: string;
  parts: readonly Evaluator[];
  weights?: number[];
  shape?: z.ZodRawShape;
  grade(found: Part[]): Finding;
}

/** A part that skips a case is left out. A part that errs makes the whole err. */
function combine(
  { kind, parts, weights, shape, grade }: Combination,
  options: BuiltinOptions,
): Evaluator {
  const valid = Array.isArray(parts) && parts.every((part) => typeof part?.evaluate === "function");
  if (!valid || parts.length === 0) {
    throw new InputError(`Cannot make the evaluator ${kind}: it needs evaluators to combine`);
  }
  const takes = (part: Evaluator, testCase: Case): boolean => part.applies?.(testCase) ?? true;
  const declaration = {
    name: `${kind}(${parts.map(({ name }) => name).join(", ")})`,
    correction: splitCorrection(parts.map(({ version }) => version).join("\n"))[1],
    shape: {
      ...shape,
      kind: z.string(),
      parts: z.unknown(),
      weights: z.array(z.number().positive()),
    },
    models: parts.flatMap(({ models = [] }) => models),
  };
  const declared = {
    ...options,
    kind,
    weights,
    parts: parts.map(({ name, version }) => [name, splitCorrection(version)[0]]),
    applies: (testCase: Case): boolean =>
      (options.applies?.(testCase) ?? true) && parts.some((part) => takes(part, testCase)),
  };
  return builtin(
    { ...declaration, pure: parts.every((part) => part.pure) },
    declared,
    (testCase, result) => {
      const used = [...parts.keys()].filter((index) => takes(parts[index], testCase));
      if (used.length === 0) throw new Error("none of its parts applies to the case");
      const finish = (evaluations: Evaluation[]): Finding => {
        const found = evaluations.map(({ name, score, passed, details, error }, i): Part => {
          if (score === null || passed === null) throw new Error(`${name}: ${error}`);
          return { name, score, passed, details, weight: weights?.[used[i]] ?? 1 };
        });
        const finding = grade(found.map((part) => ({ ...part, details: ownDetails(part) })));
        if (found.every((part) => passedBefore(part) === part.passed)) return finding;
        return noteRegrading(finding, grade(found.map(asBefore)).passed);
      };
      const pending = used.map((index) => parts[index].evaluate(testCase, result));
      return pending.some((each) => each instanceof Promise)
        ? Promise.all(pending).then(finish)
        : finish(pending as Evaluation[]);
    },
  );
}

function failures(found: Part[]): string | undefined {
  const failed = found.filter(({ passed }) => !passed);
  return listed(failed.map(({ name, details }) => `${name}: ${details ?? "failed"}`));
}

/**
 * Passes if every part does, with the lowest of their scores. It errs if any part errs.
 *
 * @example
 * ```ts
 * import { all, contains } from "@assize/evals";
 * const both = all([contains("refund"), contains("5 days")], { name: "explains_refund" });
 * ```
 */
export function all(parts: readonly Evaluator[], options: BuiltinOptions = {}): Evaluator {
  const grade = (found: Part[]): Finding => ({
    score: Math.min(...found.map(({ score }) => score)),
    passed: found.every(({ passed }) => passed),
    details: failures(found),
  });
  return combine({ kind: "all", parts, grade }, options);
}

/**
 * Passes if some part does, with the highest of their scores. It errs if any part errs.
 *
 * @example
 * ```ts
 * import { answer, any, decline } from "@assize/evals";
 * const rightOrSilent = any([answer(), decline({ value: true })]);
 * ```
 */
export function any(parts: readonly Evaluator[], options: BuiltinOptions = {}): Evaluator {
  const grade = (found: Part[]): Finding => {
    const passed = found.some((part) => part.passed);
    const score = Math.max(...found.map((part) => part.score));
    return { score, passed, details: passed ? undefined : failures(found) };
  };
  return combine({ kind: "any", parts, grade }, options);
}

/**
 * Turns an evaluator round: a pass fails, and a score of 0.9 is 0.1. An error stays an error.
 *
 * @example
 * ```ts
 * import { contains, not } from "@assize/evals";
 * const noApology = not(contains("sorry"));
 * ```
 */
export function not(part: Evaluator, options: BuiltinOptions = {}): Evaluator {
  const grade = ([{ name, score, passed, details }]: Part[]): Finding => ({
    score: Number((1 - score).toFixed(15)),
    passed: !passed,
    details: passed ? `${name} passed, and should not${details ? `: ${details}` : ""}` : undefined,
  });
  return combine({ kind: "not", parts: [part], grade }, options);
}

/**
 * The weighted mean of some evaluators' scores, which passes at a threshold. It errs if any part
 * errs.
 *
 * @example
 * ```ts
 * import { answer, toolRecall, weighted } from "@assize/evals";
 * const overall = weighted([[answer(), 3], [toolRecall(), 1]], { threshold: 0.8 });
 * ```
 */
export function weighted(
  parts: readonly (readonly [evaluator: Evaluator, weight: number])[],
  options: WeightedOptions = {},
): Evaluator {
  if (!Array.isArray(parts) || !parts.every((part) => Array.isArray(part))) {
    throw new InputError("Cannot make the evaluator weighted: it takes [evaluator, weight] pairs");
  }
  const grade = (found: Part[]): Finding => {
    const total = found.reduce((sum, { weight }) => sum + weight, 0);
    const score = found.reduce((sum, part) => sum + part.weight * part.score, 0) / total;
    return { score, passed: score >= (options.threshold ?? 0.5) - 1e-12, details: failures(found) };
  };
  return combine({
    kind: "weighted",
    parts: parts.map(([evaluator]) => evaluator),
    weights: parts.map(([, weight]) => weight),
    shape: { threshold: z.number().min(0).max(1) },
    grade,
  }, options);
}
