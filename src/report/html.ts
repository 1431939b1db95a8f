import type { DataFrame } from "../frame/data_frame.ts";
import type { JudgementFrames } from "./frame_details.ts";
import type { ReportOptions } from "./findings.ts";

/** What an HTML report holds beyond the verdicts. Transcripts come from `trials`, or from `store`. */
export interface HtmlReportOptions extends ReportOptions, JudgementFrames {
  /** The trials behind the verdicts. */
  trials?: DataFrame;
  /** The store that holds them. Only the transcripts that are shown are read, one at a time. */
  store?: string;
  /** The most transcripts to show, those that did not pass first. Default 100. */
  transcripts?: number;
}

/**
 * A report as one HTML document, to hand to a colleague: the figures, the charts, a gate and a
 * comparison if they are given, and the trials. It has no script and makes no request.
 *
 * @example
 * ```ts
 * import { htmlReport, score, toTrials, toVerdicts } from "@assize/evals";
 * const trials = toTrials([{ task: "2 + 3?", expected: 5, answer: "It is 6." }]);
 * const scores = await score(trials);
 * const html = await htmlReport(toVerdicts(trials, scores), { trials, scores });
 * ```
 */
export async function htmlReport(
  verdicts: DataFrame,
  options: HtmlReportOptions = {},
): Promise<string> {
  return (await import("./html_page.ts")).reportPage(verdicts, options);
}
