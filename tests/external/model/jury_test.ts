import assert from "node:assert/strict";
import {
  agreement,
  consensus,
  deliberate,
  openaiCompatible,
  summarize,
  toTrials,
  toVerdicts,
} from "../../../mod.ts";

const SUMS = [[2, 3, 5], [9, 4, 12]];

for (const structured of [true, false]) {
  Deno.test(`a jury of a real small model counts its error ballots (structured: ${structured})`, async () => {
    const [baseURL, id] = ["ASSIZE_MODEL_URL", "ASSIZE_MODEL_ID"].map((name) => Deno.env.get(name));
    assert.ok(baseURL, "Set ASSIZE_MODEL_URL and ASSIZE_MODEL_ID");
    const model = openaiCompatible({ baseURL, model: id, temperature: 0 });
    const trials = toTrials(
      SUMS.map(([a, b, said]) => ({
        task: `${a} + ${b}?`,
        expected: a + b,
        answer: `It is ${said}.`,
      })),
    );
    const jurors = ["rigorous", "lenient", "contrarian"].map((role) => ({ model, role }));
    const ballots = await deliberate(trials, jurors, {
      structured,
      maxTokens: 120,
      store: false,
      concurrency: 1,
    });

    const rows = ballots.toRecords();
    assert.equal(rows.length, 6);
    for (const { raw, error, score, passed } of rows) {
      assert.equal(typeof raw, "string", `the model did not answer: ${error}`);
      assert.equal(score === null, error !== null);
      assert.equal(passed === null, error !== null);
    }
    const errors = rows.filter(({ error }) => error !== null);
    assert.equal(agreement(ballots).toRecords().at(-1)!.n_errors, errors.length);

    const undecided = [...Map.groupBy(rows, (row) => row.trial_id).values()].filter((own) => {
      const [pass, fail] = [true, false].map((side) => own.filter((b) => b.passed === side).length);
      return pass + fail < 2 || pass === fail;
    });
    const [summary] = summarize(toVerdicts(trials, consensus(ballots))).toRecords();
    assert.equal(summary.n_unknown, undecided.length);
    const invented = rows.filter(({ quote_found }) => quote_found === false).length;
    console.log(
      `${errors.length} of 6 ballots are errors, ${invented} quote what was never said, ` +
        `and ${undecided.length} of 2 verdicts are unknown`,
    );
  });
}
