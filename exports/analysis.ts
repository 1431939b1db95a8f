export type { IntervalOptions } from "../src/stats/interval.ts";
export type { GateBars, GateRules } from "../src/benchmark/gate_rules.ts";
export type { GroupOptions } from "../src/analysis/groups.ts";
export { summarize, type SummarizeOptions } from "../src/analysis/summarize.ts";
export { type MeasureOptions, summarizeMeasures } from "../src/analysis/summarize_measures.ts";
export { passK, type PassKOptions } from "../src/analysis/pass_k.ts";
export { stability, type StabilityOptions } from "../src/analysis/stability.ts";
