type Text = Promise<{ default: string }>;

/** Text imports, so that they ship with the package and load from a URL. Each loads when it is read. */
const FILES: Record<string, () => Text> = {
  "world.jsonl": () => import("../../datasets/world.jsonl", { with: { type: "text" } }),
  "react.yaml": () => import("../../datasets/react.yaml", { with: { type: "text" } }),
  "react.jsonl": () => import("../../datasets/react.jsonl", { with: { type: "text" } }),
};

/**
 * The names of the benchmarks that come with Assize.
 *
 * @example
 * ```ts
 * import { listBenchmarks } from "@assize/evals";
 * listBenchmarks(); // ["react", "plan-execute", …]
 * ```
 */
export function listBenchmarks(): string[] {
  return Object.keys(FILES).filter((file) => file.endsWith(".yaml"))
    .map((file) => file.slice(0, -".yaml".length));
}

/** The text of a file in datasets/. */
export async function readBundled(file: string): Promise<string> {
  return (await FILES[file]()).default;
}
