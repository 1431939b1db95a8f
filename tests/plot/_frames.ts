import { toFrame } from "../../src/frame/columns.ts";
import { VERDICT_COLUMNS } from "../../src/frame/schemas.ts";
import { hashValue } from "../../src/identity/hash.ts";
import type { VerdictRow } from "../../src/trial/trial.ts";

/** Text that would break out of a page, an attribute or an XML document. */
export const MARKUP =
  `</text></svg><script>alert(1)</script><img src=x onerror="alert(2)"> & \x01\ud800`;

const chance = (...key: unknown[]) => parseInt(hashValue(key).slice(0, 8), 16) / 2 ** 32;

/** Made-up verdicts of agents whose skill rises along the list. */
export function madeUpVerdicts(
  agents: string[],
  { cases = 12, seeds = 3, change = (_: VerdictRow): Partial<VerdictRow> => ({}) } = {},
) {
  const rows = agents.flatMap((agent, rank) =>
    Array.from({ length: cases * seeds }, (_, i) => {
      const [index, seed] = [i % cases, Math.floor(i / cases) + 1];
      const skill = 0.3 + 0.6 * (rank + 1) / (agents.length + 1);
      const passed = 0.7 * chance(index) + 0.3 * chance(agent, i) < skill;
      const failure = ["TEST_FAILURE", "TEST_FAILURE", "TEST_FAILURE", "STEP_LIMIT", "TIMEOUT"][
        Math.floor(5 * chance(i, agent))
      ];
      const row = {
        run_id: hashValue([agent, seed]),
        attempt: 1,
        benchmark: "support",
        agent,
        model: null,
        ablation: "default",
        seed,
        case_id: `case-${index + 1}`,
        case_hash: `hash-${index}`,
        category: ["billing", "refunds", "shipping"][index % 3],
        tags: [] as string[],
        failed_evaluators: [] as string[],
        passed,
        score: Number(passed),
        failure_class: passed ? "NONE" : failure,
        steps: 3 + rank,
        cost_usd: 0.002 * (1 + rank) * (0.5 + chance(agent)),
        started_at: `2026-03-${String(seed).padStart(2, "0")}T10:00:00.000Z`,
      } as VerdictRow;
      return { ...row, ...change(row) };
    })
  );
  return toFrame(VERDICT_COLUMNS, rows);
}
