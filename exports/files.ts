export { loadCases, type LoadCasesOptions } from "../src/case/load_cases.ts";
export type { ColumnOptions } from "../src/case/column_names.ts";
export type { AnswerType } from "../src/case/read_answer.ts";
export type { TableOptions } from "../src/input/table.ts";
export { loadFrame } from "../src/frame/load_frame.ts";
export { saveFrame } from "../src/frame/save_frame.ts";
