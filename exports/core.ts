export { z } from "zod";
export { default as pl } from "nodejs-polars";
export { brief } from "../src/frame/display.ts";
export { InputError } from "../src/input/errors.ts";
export { InfrastructureError, StopError } from "../src/work/errors.ts";
export { toCases } from "../src/case/to_cases.ts";
export { defineTool, ToolError } from "../src/harness/tool.ts";
export { defineAgent } from "../src/harness/agent.ts";
export { defineEvaluator } from "../src/score/evaluator.ts";
