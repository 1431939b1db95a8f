/**
 * Assize finds out whether an AI agent works, how reliably, and whether a change made it worse.
 *
 * @module
 */
export * from "./exports/core.ts";
export * from "./exports/models.ts";
export * from "./exports/adapters.ts";
export * from "./exports/patterns.ts";
export * from "./exports/files.ts";
export * from "./exports/evaluators.ts";
export * from "./exports/analysis.ts";
export * from "./exports/jury.ts";
export * from "./exports/faces.ts";
