// Evaluators, tags and cases on which any new failure blocks, noise or not.
import { unknownName } from "../../base/errors/nearest.ts";
import { type GradingRecord, readGrading } from "../../judge/score/grading.ts";
import type { CaseRows, VerdictTable } from "../groups.ts";
import type { Match, Pair, Pairing } from "../pairing.ts";
import { versionsOf } from "../version_drift.ts";
import { type Check, count, exceeds, listed } from "./check.ts";
import type { GateRules } from "./rules.ts";

/** What a rule can name, with the word for one of them. */
export const MUST_PASS_KINDS = { evaluators: "evaluator", tags: "tag", cases: "case" } as const;

type Kind = keyof typeof MUST_PASS_KINDS;

/** Whether the rules name anything that must pass. */
export function hasMustPass({ mustPass = {} }: GateRules): boolean {
  return Object.values(mustPass).some((names) => names.length > 0);
}

/** One check for each name. A failure is new unless its case failed as often in the baseline. */
export function mustPassChecks(pairing: Pairing, match: Match, rules: GateRules): Check[] {
  if (!match.candidate) return [];
  return (Object.keys(MUST_PASS_KINDS) as Kind[]).flatMap((kind) =>
    (rules.mustPass?.[kind] ?? []).map((name) => ({
      rule: "must_pass",
      measure: `${MUST_PASS_KINDS[kind]} ${name}`,
      limit: 0,
      ...findingOf(pairing, match, kind, name),
    }))
  );
}

function findingOf(
  { baseline, candidate: table }: Pairing,
  match: Match,
  kind: Kind,
  name: string,
): Pick<Check, "passed" | "reason" | "value"> {
  const what = `${MUST_PASS_KINDS[kind]} ${name}`, group = match.candidate!;
  // Verdicts of 0.1.0 name only the evaluators that failed, and their run names the rest.
  const declared = kind !== "evaluators" || table.column("grading_json").some(Boolean)
    ? []
    : [...versionsOf(table, group).keys()].flatMap((key) =>
      /^evaluators\.(.+)/.exec(key)?.[1] ?? []
    );
  const namesOf = (one: CaseRows): string[] =>
    kind === "cases"
      ? [one.id]
      : kind === "tags"
      ? [table.first<string[]>(one, "tags") ?? []].flat()
      : [...declared, ...one.rows.flatMap((row) => Object.keys(evaluatorsOf(table, row)))];
  const pairs = match.pairs.filter(({ after }) => after && namesOf(after).includes(name));
  if (pairs.length === 0) {
    const names = [...new Set(group.cases.flatMap(namesOf))];
    const reason = `nothing ran with ${unknownName(MUST_PASS_KINDS[kind], name, names)}`;
    return { passed: false, reason };
  }
  if (declared.length > 0 && !table.has("failed_evaluators")) {
    return { passed: false, reason: "there is no failed_evaluators to tell by" };
  }
  const outcomes = (of: VerdictTable, { rows }: CaseRows): (boolean | null)[] =>
    rows.map((row) => {
      const verdict = of.column<boolean>("passed")[row];
      if (kind !== "evaluators") return verdict;
      const own = evaluatorsOf(of, row)[name];
      if (own !== undefined) return own;
      return verdict === null ? null : true;
    });
  const failing = (of: VerdictTable, one: CaseRows): number =>
    outcomes(of, one).filter((passed) => passed === false).length / one.rows.length;
  const broken = pairs.filter(({ before, after }) =>
    exceeds(failing(table, after!), before ? failing(baseline, before) : 0)
  );
  const unknown = pairs.filter(({ after }) => outcomes(table, after!).includes(null));
  const among = (some: Pair[]): string =>
    `in ${count(some.length, "case")}: ${listed(some.map(({ after }) => after!.id))}`;
  const failure = match.baseline ? "new failure" : "failure";
  const reason = broken.length > 0
    ? `${what} has a ${failure} ${among(broken)}`
    : unknown.length > 0
    ? `${what} has no verdict ${among(unknown)}`
    : `${what} has no ${failure} in ${count(pairs.length, "case")}`;
  return { passed: broken.length + unknown.length === 0, reason, value: broken.length };
}

/** Whether a trial passed each evaluator that is known to have applied to it, advisory ones too. */
export function evaluatorsOf(table: VerdictTable, row: number): GradingRecord["passed"] {
  const json = table.column<string>("grading_json")[row];
  if (json !== null) return table.derived(json, () => readGrading(json)?.passed ?? {});
  const failed = table.column<string[]>("failed_evaluators")[row] ?? [];
  return Object.fromEntries(failed.map((name) => [name, false]));
}
