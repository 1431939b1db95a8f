import assert from "node:assert/strict";
import {
  compare,
  compareCases,
  flakyCases,
  leaderboard,
  passK,
  pl,
  power,
  stability,
  summarize,
  summarizeMeasures,
  versionDrift,
} from "../../mod.ts";
import { cells, times, verdicts } from "./_verdicts.ts";

const RATE = { measures: ["pass_rate"] };

Deno.test("more seeds never count as more cases", () => {
  const once = summarize(verdicts(times({ P: 2, F: 2 })));
  const often = summarize(verdicts(times({ PPPPP: 2, FFFFF: 2 })));
  assert.deepEqual(cells(often, "n", "n_trials", "pass_rate", "se"), [[4, 20, 0.5, 0.289]]);
  assert.deepEqual(cells(often, "ci_low", "ci_high"), cells(once, "ci_low", "ci_high"));
});

Deno.test("a perfect score has an interval with width, and one case has no standard error", () => {
  assert.deepEqual(cells(summarize(verdicts(times({ P: 20 }))), "ci_low", "ci_high"), [[0.839, 1]]);
  assert.deepEqual(cells(summarize(verdicts(["PPP"])), "se"), [[null]]);
  const gain = compare(verdicts(["FFFFFFFFFF"]), verdicts(["PPPPPPPPPP"]), RATE);
  assert.deepEqual(cells(gain, "delta", "p_value", "significant"), [[1, 1, false]]);
});

Deno.test("unknown verdicts are counted, and bound the pass rate", () => {
  const names = ["n", "n_unknown", "pass_rate", "pass_rate_min", "pass_rate_max"];
  assert.deepEqual(cells(summarize(verdicts(["P", "?", "?", "?"])), ...names), [[
    1,
    3,
    1,
    0.25,
    1,
  ]]);
  assert.deepEqual(cells(summarize(verdicts(["??"])), ...names, "ci_low"), [[
    0,
    2,
    null,
    0,
    1,
    null,
  ]]);
});

Deno.test("the pass rate is the mean of case means, and equal ids in two benchmarks are two cases", () => {
  assert.deepEqual(cells(summarize(verdicts(["PPPP", "F"])), "pass_rate"), [[0.5]]);
  const both = pl.concat([
    verdicts(["P"], { benchmark: "b" }),
    verdicts(["F"], { benchmark: "a" }),
  ]);
  assert.deepEqual(cells(summarize(both), "benchmark", "pass_rate"), [["a", 0], ["b", 1]]);
  assert.deepEqual(cells(summarize(both, { by: [] }), "n"), [[2]]);
});

Deno.test("summaries group by tags and by a user's columns, which keep their type", () => {
  const frame = verdicts(["P", "F", "F"], (i) => ({ tags: [["a", "b"], ["b"], []][i] }))
    .withColumn(pl.Series("level", [10, 9, null], pl.Int64));
  assert.deepEqual(cells(summarize(frame, { by: "tags" }), "tags", "pass_rate"), [["a", 1], [
    "b",
    0.5,
  ], [null, 0]]);
  assert.deepEqual(cells(summarize(frame, { by: "level" }), "level"), [[9], [10], [null]]);
});

Deno.test("a long frame is summarized like its parts", () => {
  const frame = verdicts(
    times({ P: 900, F: 300 }),
    (i) => ({ agent: i === 600 ? "other" : "mine" }),
  );
  assert.deepEqual(cells(summarize(frame), "benchmark", "agent", "model", "n"), [
    ["suite", "mine", null, 1199],
    ["suite", "other", null, 1],
  ]);
});

Deno.test("every summary keeps its columns and types when empty, and names bad input", () => {
  const full = verdicts(["PF", "PP"]);
  for (const analyse of [summarize, summarizeMeasures, passK, stability, flakyCases, leaderboard]) {
    const empty = analyse(full.head(0));
    assert.equal(empty.height, 0);
    assert.deepEqual(empty.schema, analyse(full).schema);
    assert.throws(() => analyse(full.drop("passed")), /InputError.*no column passed/);
    assert.throws(() => analyse(Promise.resolve(full) as never), /add await/);
    assert.throws(
      () => analyse(full.withColumn(pl.lit("no").alias("passed"))),
      /passed holds String/,
    );
  }
  assert.throws(() => summarize(full, { by: "catgory" }), /did you mean "category"/);
  assert.throws(() => summarize(full, { alpha: 0.95 }), /alpha is above 0 and at most 0.5/);
  assert.throws(() => passK(full, { k: 0 }), /whole number from 1/);
  assert.throws(() => compare(full, full, { measures: ["cost"] }), /unknown measure "cost"/);
});

Deno.test("pass@k and pass^k use the cases that have k known trials", () => {
  assert.deepEqual(cells(passK(verdicts(["PPF", "PF?"])), "k", "n", "pass_at_k", "pass_all_k"), [
    [1, 2, 0.583, 0.583],
    [2, 2, 1, 0.167],
    [3, 1, 1, 0],
  ]);
  assert.deepEqual(cells(passK(verdicts(["P"]), { k: 2 }), "n", "pass_at_k"), [[0, null]]);
});

Deno.test("stability is the median and IQR over seeds, and one seed has no spread", () => {
  const names = ["n_seeds", "median", "q1", "q3", "iqr"];
  assert.deepEqual(cells(stability(verdicts(["PPPF", "PPFF"])), ...names), [[
    4,
    0.75,
    0.375,
    1,
    0.625,
  ]]);
  assert.deepEqual(cells(stability(verdicts(["P", "F"])), "median", "iqr"), [[0.5, null]]);
});

Deno.test("an unknown cost is left out of the mean and leaves no total", () => {
  const frame = verdicts(
    ["P", "P", "P"],
    (i) => ({ cost_usd: [1, 3, null][i], input_tokens: 10, output_tokens: i }),
  );
  const found = summarizeMeasures(frame, { measures: ["cost_usd", "tokens"] });
  assert.deepEqual(cells(found, "n", "n_unknown", "mean", "total"), [[2, 1, 2, null], [
    3,
    0,
    11,
    33,
  ]]);
});

Deno.test("compare pairs by case whatever the row order, and counts what it left out", () => {
  const baseline = verdicts([...times({ P: 10 }), "P", "P"]);
  const candidate = verdicts(
    [...times({ F: 7, P: 3 }), "?", "-", "P"],
    (i) => i ? {} : { case_hash: "new" },
  ).sort("case_id", true);
  const names = [
    "n",
    "delta",
    "p_value",
    "n_worse",
    "n_better",
    "n_unknown",
    "n_missing",
    "n_added",
    "n_edited",
  ];
  assert.deepEqual(cells(compare(baseline, candidate, RATE), ...names), [[
    10,
    -0.7,
    0.016,
    7,
    0,
    1,
    1,
    1,
    1,
  ]]);
});

Deno.test("compare covers score, tokens, cost and latency, and an absent one stays null", () => {
  const run = (extra: number) =>
    verdicts(
      times({ PP: 12 }),
      (i) => ({
        score: 0.9 - extra / 100,
        input_tokens: 100 + extra * i,
        output_tokens: 5,
        latency_ms: 7,
      }),
    );
  assert.deepEqual(cells(compare(run(0), run(10)), "measure", "delta", "significant", "n_worse"), [
    ["pass_rate", 0, false, 0],
    ["score", -0.1, true, 12],
    ["tokens", 55, true, 11],
    ["cost_usd", null, null, 0],
    ["latency_ms", 0, false, 0],
  ]);
});

Deno.test("compare by group corrects for the number of groups", () => {
  const category = (i: number) => ({ category: i < 6 ? "refunds" : "other" });
  const found = compare(
    verdicts(times({ P: 12 }), category),
    verdicts(times({ F: 6, P: 6 }), category),
    { ...RATE, by: "category" },
  );
  assert.deepEqual(cells(found, "category", "p_value", "p_adjusted", "significant"), [
    ["other", 1, 1, false],
    ["refunds", 0.031, 0.062, false],
  ]);
});

Deno.test("each agent is compared with its own baseline, or with the only one", () => {
  const two = (a: string, b: string) =>
    pl.concat([verdicts([a], { agent: "a" }), verdicts([b], { agent: "b" })]);
  const names = ["agent", "versus", "delta"];
  assert.deepEqual(cells(compare(two("P", "F"), two("F", "P"), RATE), ...names), [["a", "a", -1], [
    "b",
    "b",
    1,
  ]]);
  assert.deepEqual(cells(compare(verdicts(["P"]), two("F", "P"), RATE), ...names), [[
    "a",
    "mine",
    -1,
  ], ["b", "mine", 0]]);
  assert.throws(
    () => compare(two("P", "F"), verdicts(["P"])),
    /holds a, b, and none is closer to mine/,
  );
});

Deno.test("frames with no case in common are refused, with an example of each", () => {
  const other = verdicts(["P"], { benchmark: "other" });
  assert.throws(
    () => compare(verdicts(["P"]), other),
    /no case in common.*"c0" of "suite".*"c0" of "other".*--benchmark NAME/,
  );
  const nameless = pl.DataFrame({ case_id: ["a", null, null], passed: [true, false, false] });
  assert.throws(() => compare(nameless, other), /2 of its rows have no case_id/);
  assert.throws(() => compare(other, other.head(0)), /the candidate has no trials/);
  assert.throws(() => compareCases(other.head(0), other), /the baseline has no trials/);
});

Deno.test("compareCases says what became of each case, worst first", () => {
  const baseline = verdicts(["PP", "FF", "PP", "PP", "PP", "FF", "PP"]);
  const candidate = verdicts(["PP", "PP", "FF", "PF", "??", "PF", "--", "PP"]);
  assert.deepEqual(cells(compareCases(baseline, candidate), "case_id", "change", "cause"), [
    ["c2", "broke", "answer ×2"],
    ["c3", "worse", "answer"],
    ["c6", "missing", null],
    ["c4", "unknown", "INFRASTRUCTURE_FAILURE ×2"],
    ["c1", "fixed", null],
    ["c5", "better", "answer"],
    ["c7", "added", null],
    ["c0", "same", null],
  ]);
});

Deno.test("drift names the versions that differ, and only those", () => {
  const run = (manifest: object) => verdicts(["PP"], { manifest_json: JSON.stringify(manifest) });
  const baseline = run({
    agent: "a@1",
    model: "m",
    evaluators: { answer: "1" },
    planned_trials: 1,
  });
  const candidate = run({
    agent: "a@2",
    model: "m",
    evaluators: { answer: "1", tone: "1" },
    planned_trials: 2,
  });
  assert.deepEqual(cells(versionDrift(baseline, candidate), "component", "baseline", "candidate"), [
    ["agent", "a@1", "a@2"],
    ["evaluators.tone", null, "1"],
  ]);
});

Deno.test("a leaderboard separates only the agents that really differ", () => {
  const agents = {
    weak: times({ P: 5, F: 25 }),
    best: times({ P: 28, F: 2 }),
    near: times({ P: 26, F: 4 }),
    down: times({ "?": 30 }),
  };
  const all = pl.concat(Object.entries(agents).map(([agent, cases]) => verdicts(cases, { agent })));
  assert.deepEqual(
    cells(leaderboard(all), "name", "rank", "rank_best", "rank_worst", "beats", "p_adjusted"),
    [
      ["best", 1, 1, 2, ["weak"], null],
      ["near", 2, 1, 2, ["weak"], 0.5],
      ["weak", 3, 3, 3, [], 0],
      ["down", null, null, null, [], null],
    ],
  );
});

Deno.test("a flaky case both passed and failed; an outage makes none", () => {
  const found = flakyCases(verdicts(["PPPF", "PFFP", "PP??", "FFFF"]));
  assert.deepEqual(cells(found, "case_id", "n_passed", "failed_seeds"), [["c1", 2, ["2", "3"]], [
    "c0",
    3,
    ["4"],
  ]]);
});

Deno.test("power finds cases, drop or power, and seeds help only a flaky agent", () => {
  const steady = { passRate: 1, flakiness: 0, seeds: [1, 5] };
  // Six broken cases are the fewest that are significant, and 78 cases at 10% hold six 80% of the time.
  for (const [cases] of cells(power({ ...steady, drop: 0.1 }), "cases")) {
    assert.ok(Math.abs(Number(cases) - 78) <= 1);
  }
  assert.deepEqual(cells(power({ ...steady, cases: 5 }), "drop"), [[null], [null]]);
  assert.deepEqual(cells(power({ ...steady, cases: 6, drop: 1 }), "power"), [[1], [1]]);
  const [one, three] = power({ pilot: verdicts(times({ PP: 30, PF: 20 })), seeds: [1, 3] })
    .toRecords();
  assert.deepEqual([one.cases, one.pass_rate, Number(one.flakiness).toFixed(2)], [50, 0.8, "0.32"]);
  assert.ok(Number(three.drop) < Number(one.drop));
  assert.throws(() => power({}), /give a drop, a number of cases, or both/);
  assert.throws(() => power({ drop: 5 }), /InputError.*drop/);
  assert.throws(() => power({ drop: 0.6, passRate: 0.5 }), /cannot drop by 0.6/);
});
