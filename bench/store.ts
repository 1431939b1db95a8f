/** What the store costs in open files and in memory. It needs Linux and GNU time. */
import { appendFileSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { defineAgent, evaluate, toCases } from "../mod.ts";
import { measure, script } from "./_process.ts";

const folder = mkdtempSync(`${tmpdir()}/assize-bench-`);

async function mostOpenFiles(runs: number): Promise<number> {
  let most = 0;
  await evaluate(
    toCases([{ task: "2 + 3?", expected: 5 }]),
    defineAgent("a", () => "5"),
    undefined,
    {
      seeds: Array.from({ length: runs }, (_, seed) => seed),
      store: `${folder}/${runs}`,
      progress: false,
      onTrial: () => most = Math.max(most, readdirSync("/proc/self/fd").length),
    },
  );
  return most;
}

/** A made-up conversation of about 16 kB, with text beyond Latin-1, which doubles a string's size. */
function conversation(id: number): object {
  const turn = (step: number): object[] => {
    const call = { name: "look_up", arguments: JSON.stringify({ id, step }) };
    const rows = Array.from(
      { length: 40 },
      (_, row) => ({ id: `${id}-${step}-${row}`, seats: row }),
    );
    return [
      { role: "user", content: `What’s left on flight ${id}-${step}? `.repeat(8) },
      { role: "assistant", tool_calls: [{ id: `c${step}`, type: "function", function: call }] },
      { role: "tool", tool_call_id: `c${step}`, content: JSON.stringify(rows) },
      { role: "assistant", content: `Flight ${id}-${step} has 5 seats.` },
    ];
  };
  return { id, expected: "seats", messages: [0, 1, 2, 3, 4, 5, 6, 7].flatMap(turn) };
}

try {
  // The runtime opens a few files of its own on first use, and keeps them.
  await mostOpenFiles(200);
  for (const runs of [20, 2000]) {
    console.log(`A sweep of ${runs} runs had at most ${await mostOpenFiles(runs)} files open.`);
  }
  const file = `${folder}/traces.jsonl`;
  for (let id = 0; id === 0 || statSync(file).size < 180e6; id++) {
    appendFileSync(file, `${JSON.stringify(conversation(id))}\n`);
  }
  const { megabytes } = await measure((store) => ({
    argv: script("src/cli/main.ts", "import", file, "--store", store),
  }));
  const times = (megabytes / 180).toFixed(2);
  console.log(`Importing 180 MB peaked at ${megabytes.toFixed(0)} MB, ${times} times its size.`);
} finally {
  rmSync(folder, { recursive: true });
}
