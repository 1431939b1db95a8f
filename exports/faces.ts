export { type EventsOptions, toEvents } from "../src/analysis/events.ts";
export type { Chart, ChartOptions } from "../src/plot/chart.ts";
export type { GroupedChartOptions } from "../src/plot/groups.ts";
export { type PassRateChartOptions, plotPassRate } from "../src/plot/plot_pass_rate.ts";
export { plotStability, type StabilityChartOptions } from "../src/plot/plot_stability.ts";
export { type PassKChartOptions, plotPassK } from "../src/plot/plot_pass_k.ts";
export { plotCaseGrid } from "../src/plot/plot_case_grid.ts";
export { plotFailures } from "../src/plot/plot_failures.ts";
export { plotConsensus } from "../src/plot/plot_consensus.ts";
export { plotAgreement } from "../src/plot/plot_agreement.ts";
export { plotTraps } from "../src/plot/plot_traps.ts";
export { type DifferenceChartOptions, plotComparison } from "../src/plot/plot_comparison.ts";
export { type CostChartOptions, plotCost } from "../src/plot/plot_cost.ts";
export { plotDisagreement } from "../src/plot/plot_disagreement.ts";
export { plotLadder } from "../src/plot/plot_ladder.ts";
export { plotTrend, type TrendChartOptions } from "../src/plot/plot_trend.ts";
export {
  showPair,
  type ShowPairOptions,
  showTrial,
  type ShowTrialOptions,
} from "../src/report/show_trial.ts";
export type { JudgementFrames } from "../src/report/frame_details.ts";
export type { View } from "../src/report/view.ts";
export { htmlReport, type HtmlReportOptions } from "../src/report/html.ts";
export { plotAblation } from "../src/plot/plot_ablation.ts";
