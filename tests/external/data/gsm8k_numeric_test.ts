import assert from "node:assert/strict";
import { numeric, score, toTrials } from "../../../mod.ts";
import { dataPath } from "../../_support.ts";

const CORRECT = {
  "6b_finetuning": 286,
  "6b_verification": 515,
  "175b_finetuning": 458,
  "175b_verification": 742,
};

Deno.test("the numeric evaluator reproduces all 5,276 of GSM8K's published flags", async () => {
  const text = await Deno.readTextFile(dataPath("gsm8k/example_model_solutions.jsonl"));
  const problems = text.trim().split("\n").map((line) => JSON.parse(line));
  assert.equal(problems.length, 1319);
  for (const [agent, correct] of Object.entries(CORRECT)) {
    const trials = toTrials(problems.map((problem, index) => ({
      id: index,
      task: problem.question,
      expected: { answer: { type: "numeric", value: problem.ground_truth.split("A: ").at(-1) } },
      answer: problem[agent].solution,
      agent,
    })));
    const passed = (await score(trials, [numeric()], { store: false })).getColumn("passed")
      .toArray();
    assert.deepEqual(passed, problems.map((problem) => problem[agent].is_correct));
    assert.equal(passed.filter(Boolean).length, correct);
  }
});
