/**
 * A dashboard over a store of runs, with a REST API. It loads nothing from outside.
 *
 * @module
 */
export { type Dashboard, dashboard } from "./dashboard.ts";
export type { DashboardOptions, Route } from "./options.ts";
export { serve, type ServeOptions, type Server } from "./serve.ts";
