import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** A folder that is removed when the test ends: `using dir = tempDir()`. */
export function tempDir() {
  const path = Deno.makeTempDirSync({ prefix: "assize-" });
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

/** A Deno process with this project's configuration. */
export function deno(args: string[], options: Deno.CommandOptions = {}) {
  return new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--quiet", "--config", `${ROOT}deno.json`, ...args],
    stdout: "piped",
    stderr: "piped",
    ...options,
    env: { NO_COLOR: "1", ...options.env },
  });
}

/** Runs the command line in a process of its own. */
export async function assize(args: string[], options: Deno.CommandOptions = {}) {
  const { code, stdout, stderr } = await deno([`${ROOT}src/cli/main.ts`, ...args], options)
    .output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** A path in the reference data, for the tests under external/data. */
export function dataPath(relative: string) {
  const folder = Deno.env.get("ASSIZE_DATA");
  if (!folder) throw new Error("Set ASSIZE_DATA to the folder of reference data");
  return `${folder}/${relative}`;
}
