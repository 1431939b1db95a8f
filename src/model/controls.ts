/** Controls on what live models are asked. They hold for every model call of a batch. */
export interface ControlOptions {
  /** A folder of recorded replies. With `strict`, a request that is not there is an error. */
  cache?: string | { dir: string; strict?: boolean };
  /** The most requests to start in a minute. */
  requestsPerMinute?: number;
  /** Stops cleanly, resumably, once this much is spent. */
  cap?: { tokens?: number; usd?: number };
}

/** The counts behind pacing and caps. Workers on many machines share one through the queue. */
export interface Ledger {
  /** Books the next start, `gapMs` after the last one booked, and says how long to wait for it. */
  book(gapMs: number): Promise<number>;
  /** Adds to what was spent, and gives the totals. */
  spend(tokens: number, usd: number): Promise<{ tokens: number; usd: number }>;
}

/** The controls of one batch. */
export interface Controls {
  readonly options: ControlOptions;
  readonly ledger?: Ledger;
}

/** Opens the controls that the options ask for, if any. */
export function openControls(options: ControlOptions, ledger?: Ledger): Controls | undefined {
  const { cache, requestsPerMinute, cap } = options;
  if (cache === undefined && requestsPerMinute === undefined && cap === undefined) return undefined;
  return { options: { cache, requestsPerMinute, cap }, ledger };
}
