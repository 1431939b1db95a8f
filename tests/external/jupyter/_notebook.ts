import assert from "node:assert/strict";
import { EXECUTE, FOLDER, registerKernel } from "../../../notebooks/jupyter.ts";
import { tempDir } from "../../_support.ts";

type Text = string | string[];

export interface Output {
  output_type: string;
  data?: Record<string, Text>;
}

export interface Cell {
  cell_type: string;
  source: Text;
  outputs?: Output[];
}

export interface Notebook {
  cells: Cell[];
}

export const text = (lines: Text = "") => [lines].flat().join("");

export const codeCells = ({ cells }: Notebook) => cells.filter((cell) => cell.cell_type === "code");

/** Every output of one media type, in order. */
export const shown = (notebook: Notebook, type: string) =>
  codeCells(notebook).flatMap(({ outputs = [] }) =>
    outputs.flatMap(({ data }) => data?.[type] ? [text(data[type])] : [])
  );

export const readNotebook = (name: string): Notebook =>
  JSON.parse(Deno.readTextFileSync(FOLDER + name));

export function notebookOf(...sources: string[]) {
  return {
    nbformat: 4,
    nbformat_minor: 4,
    metadata: { kernelspec: { name: "deno", display_name: "Deno", language: "typescript" } },
    cells: sources.map((source) => (
      { cell_type: "code", source, metadata: {}, outputs: [], execution_count: null }
    )),
  };
}

/** Executes a notebook under nbconvert, in the notebooks' folder. A cell that errs fails it. */
export async function execute(notebook: Notebook, env: Record<string, string> = {}) {
  const jupyter = Deno.env.get("ASSIZE_JUPYTER");
  if (!jupyter) throw new Error("Set ASSIZE_JUPYTER to the path of a jupyter that has nbconvert");
  using home = tempDir();
  const child = new Deno.Command(jupyter, {
    args: [...EXECUTE, "--stdin", "--stdout"],
    cwd: FOLDER,
    env: { ...registerKernel(home.path), ...env },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const [{ success, stdout, stderr }] = await Promise.all([
    child.output(),
    new Blob([JSON.stringify(notebook)]).stream().pipeTo(child.stdin),
  ]);
  const decoder = new TextDecoder();
  assert.ok(success, decoder.decode(stderr));
  return JSON.parse(decoder.decode(stdout)) as Notebook;
}
