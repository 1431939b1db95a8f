/** Keys of well-known forms, by name. The first group is text before the secret, which stays. */
export const SECRET_PATTERNS: readonly [name: string, pattern: RegExp][] = [
  ["anthropic-key", /()\bsk-ant-[\w-]{16,}/g],
  ["api-key", /()\bsk-(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}/g],
  ["stripe-key", /()\bsk_(?:live|test)_[A-Za-z\d]{16,}/g],
  ["aws-key", /()\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g],
  ["github-token", /()\b(?:gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{30,})/g],
  ["slack-token", /()\bxox[abprs]-[A-Za-z\d-]{10,}/g],
  ["google-key", /()\bAIza[\w-]{35}/g],
  ["hugging-face-token", /()\bhf_[A-Za-z\d]{30,}/g],
  ["jwt", /()(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/g],
  [
    "private-key",
    /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[^-]|-(?!-))*(?:-----END [A-Z ]{0,20}KEY-----)?/g,
  ],
  [
    "authorization",
    /(authorization\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?(?:bearer|basic|token) )[\w.~+/=-]{8,}/gi,
  ],
  ["authorization", /(\bbearer )(?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{16,}/gi],
  [
    "api-key",
    /(api[-_]?key\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?)(?=[\w.~+/=-]{0,200}[\d_-])[\w.~+/=-]{8,}/gi,
  ],
  ["url-key", /([?&](?:api[-_]?key|key|token|access_token|secret|password|sig)=)[\w.~+/=%-]{8,}/gi],
  ["url-password", /(:\/\/[^\s/:@"]{0,100}:)(?!\[REDACTED)[^\s/@"]{1,200}(?=@)/g],
];

/** The name of a header or field whose whole value is a key. */
export const SECRET_FIELD = /^(authorization|proxy-authorization|(x-)?(goog-)?api[-_]?key)$/i;

/** A quick test that matches wherever one of the above could. Most transcripts fail it. */
export const MAY_HOLD_SECRET =
  /sk[-_]|a[ks]ia|gh[pousr]_|github_pat|xox|aiza|hf_|eyj|-----begin|authorization|bearer |api[-_]?key|:\/\/|[?&]\w{3,12}=/i;
