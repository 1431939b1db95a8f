import { extname } from "node:path";
import { InputError } from "../input/errors.ts";
import { writeText } from "../input/write_text.ts";

/** Writes a document to a file that has the right extension. */
export async function saveText(
  path: string,
  extension: string,
  document: () => string | Promise<string>,
): Promise<void> {
  if (extname(path).toLowerCase() !== extension) {
    throw new InputError(`Cannot write ${path}: its name must end in ${extension}`);
  }
  await writeText(path, await document());
}
