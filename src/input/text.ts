import { fileURLToPath } from "node:url";
import { InputError, messageOf, refusal } from "./errors.ts";

/** The largest file that is read whole. V8 holds no string much longer. */
export const MAX_FILE_BYTES = 500 * 2 ** 20;

/** A file's bytes. A missing, unreadable or oversized file is an {@link InputError}. */
export async function readBytes(path: string | URL, limit = MAX_FILE_BYTES): Promise<Uint8Array> {
  try {
    const { size, isDirectory } = await Deno.stat(path);
    if (isDirectory) throw new Error("it is a folder");
    if (size > limit) {
      throw new Error(
        `it has ${Math.ceil(size / 2 ** 20)} MiB; the limit is ${limit / 2 ** 20} MiB`,
      );
    }
    return await Deno.readFile(path);
  } catch (error) {
    const cause = error instanceof Deno.errors.NotFound
      ? "there is no such file"
      : messageOf(error);
    throw new InputError(`Cannot read ${path}: ${cause}`);
  }
}

/** Text as editors and spreadsheets save it: UTF-8, UTF-16 or Windows-1252, less any byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0)) {
    return new TextDecoder("utf-16le").decode(bytes);
  }
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0)) {
    return new TextDecoder("utf-16be").decode(bytes);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** A file's text, in whatever encoding it was saved. */
export async function readText(path: string | URL, limit = MAX_FILE_BYTES): Promise<string> {
  return decodeText(await readBytes(path, limit));
}

/** The text of a data file, less a Markdown fence round it. A binary file is refused. */
export function decodeDocument(bytes: Uint8Array, action: string): string {
  if (bytes[0] === 0xd0 && bytes[1] === 0xcf) {
    throw refusal(action, ["it is an .xls or a locked workbook; save it as .xlsx or .csv"]);
  }
  const text = decodeText(bytes);
  const start = text.slice(0, 2000);
  if ((start.match(/[^\P{Cc}\s]/gu)?.length ?? 0) > 4 + start.length / 20) {
    throw refusal(action, ["it is not text, nor a format that is known"]);
  }
  if (!text.startsWith("```") || !text.trimEnd().endsWith("```")) return text;
  return text.trimEnd().slice(0, -3).replace(/^.*/, "");
}

/** A path or a `file:` URL as a path. Anything else is refused, as nothing is downloaded. */
export function localPath(path: string | URL): string {
  if (typeof path === "string" && !/^(https?|file):\/\//i.test(path)) return path;
  if (String(path).startsWith("file:")) return fileURLToPath(path);
  const found = typeof path === "string" || path instanceof URL ? path : typeof path;
  throw new InputError(`Expected the path of a file on this machine, and found ${found}`);
}
