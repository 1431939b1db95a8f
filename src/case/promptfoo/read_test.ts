import { asText, isObject } from "../../identity/json.ts";
import { normalName } from "../../input/cell.ts";
import { isChat, promptOf } from "../chat.ts";
import { combine, translate, unsupported } from "./assertions.ts";
import { isCode, isFileName, type SuiteFiles } from "./references.ts";
import type { Suite, Test } from "./suite.ts";
import { fillDeep } from "./template.ts";

type Fields = Record<string, unknown>;

const MAX_COMBINATIONS = 10_000;

/** A test's cases: one for each prompt and each combination of the variables that are lists. */
export async function readTest({ layers }: Test, { prompts, files }: Suite): Promise<Fields[]> {
  const test: Fields = {};
  const [vars, metadata, options]: Fields[] = [{}, {}, {}];
  let assertions: Fields[] = [];
  for (const layer of layers) {
    if (!isObject(layer)) throw new Error(`expected a test, found ${asText(layer).slice(0, 40)}`);
    Object.assign(test, layer);
    const named = typeof layer.vars === "string" || Array.isArray(layer.vars);
    for (const part of named ? [layer.vars].flat() : []) {
      Object.assign(vars, await files.value(String(part)));
    }
    if (!named) Object.assign(vars, layer.vars);
    Object.assign(metadata, layer.metadata);
    Object.assign(options, layer.options);
    if (Object(layer.options).disableDefaultAsserts) assertions = [];
    for (const listed of [layer.assert ?? []].flat()) {
      assertions.push(...await loadAssertion(listed, files));
    }
  }
  if (options.transformVars) throw new Error("transformVars is code, which is never run");

  const cases: Fields[] = [];
  for (const chosen of options.disableVarExpansion ? [vars] : combinations(vars)) {
    for (const name in chosen) {
      if (isFileName(chosen[name])) chosen[name] = await files.value(chosen[name]);
    }
    const transformed = Boolean(options.transform ?? options.postprocess);
    let parts = assertions.flatMap((assertion) => translate(assertion, chosen, transformed));
    // Under a threshold a test may pass though some assertions fail, which checks cannot say.
    if ((test.threshold ?? 1) !== 1 && parts.length > 1) {
      parts = [unsupported("threshold", assertions)];
    }
    if (test.providerOutput !== undefined) {
      parts.push(unsupported("providerOutput", test.providerOutput));
    }
    const common = {
      ...labels(metadata),
      metadata: { ...metadata, description: test.description, vars: chosen },
      expected: combine(parts),
    };
    (prompts.length > 0 ? prompts : [undefined]).forEach((template, index) => {
      const prompt = template === undefined ? standIn(chosen) : fillDeep(template, chosen);
      const { task, history } = isChat(prompt)
        ? promptOf(prompt)
        : { task: asText(prompt), history: undefined };
      const column = prompts.length > 1 ? { prompt: index + 1 } : {};
      cases.push({
        ...common,
        ...column,
        history,
        task: `${options.prefix ?? ""}${task}${options.suffix ?? ""}`,
      });
    });
  }
  return cases;
}

async function loadAssertion(listed: unknown, files: SuiteFiles): Promise<Fields[]> {
  if (isFileName(listed)) return [await files.value(listed)].flat().map(Object);
  const assertion: Fields = Object(listed);
  const { value, $ref } = assertion;
  if ($ref !== undefined) throw new Error(`$ref "${$ref}" points to nothing in this file`);
  return [
    isFileName(value) && !isCode(value)
      ? { ...assertion, value: await files.value(value) }
      : assertion,
  ];
}

function combinations(vars: Fields): Fields[] {
  let all: Fields[] = [{}];
  for (const [name, value] of Object.entries(vars)) {
    const values = Array.isArray(value) && typeof value[0] === "string" ? value : [value];
    if (all.length * values.length > MAX_COMBINATIONS) {
      throw new Error(`its variables combine in more than ${MAX_COMBINATIONS} ways`);
    }
    all = all.flatMap((chosen) => values.map((one) => ({ ...chosen, [name]: one })));
  }
  return all;
}

/** With no prompt, a lone variable is the task, and several are listed by name. */
function standIn(vars: Fields): unknown {
  const entries = Object.entries(vars);
  if (entries.length === 0) throw new Error("it has no variables, and there is no prompt");
  if (entries.length === 1) return entries[0][1];
  return entries.map(([name, value]) => `${name}: ${asText(value)}`).join("\n");
}

/** The metadata that a case has fields for. */
function labels(metadata: Fields): Fields {
  return Object.fromEntries(
    Object.entries(metadata).map(([key, value]) => [normalName(key), value] as const)
      .filter(([key, value]) =>
        /^(category|difficulty)$/.test(key) ? typeof value !== "object" : key === "tags"
      ),
  );
}
