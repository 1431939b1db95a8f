import type { ParsedCase } from "../case/to_cases.ts";
import { profileName } from "../harness/ablation.ts";
import { promptHashes } from "../harness/agent.ts";
import type { Setup } from "../harness/setup.ts";
import { hashJson, hashValue } from "../identity/hash.ts";
import { type JsonObject, toJson } from "../identity/json.ts";
import type { VersionBundle } from "../identity/version.ts";
import type { EvaluatorId } from "../store/manifest.ts";

/** Rises when a change to the harness changes what a trial does, and with it every run id. */
const HARNESS_VERSION = 1;

/** The size and hash of some cases, whatever their order. */
export function datasetVersion(cases: readonly ParsedCase[]): VersionBundle["dataset"] {
  const byId = cases.toSorted((a, b) => a.case.id < b.case.id ? -1 : 1);
  return { cases: cases.length, sha256: hashJson(byId.map(({ json }) => json).join("\n")) };
}

/** The settings of a run that its manifest keeps, so that it can be made again. */
export function settingsOf({ limits, policy, faults }: Setup): JsonObject {
  return toJson({ limits, policy, faults }) as JsonObject;
}

/** The versions of the code behind a run: what a worker must agree on. */
export function codeVersions(
  { agent, tools, conductor, hooks }: Pick<Setup, "agent" | "tools" | "conductor" | "hooks">,
  evaluators: readonly EvaluatorId[],
): Pick<VersionBundle, "agent" | "model" | "tools" | "prompts" | "evaluators"> {
  const prompts = promptHashes(agent);
  if (conductor) prompts.conductor = conductor.version;
  if (hooks) {
    prompts.hooks = hashValue([hooks.setUp, hooks.snapshot, hooks.tearDown].map(String)).slice(
      0,
      12,
    );
  }
  return {
    agent: `${agent.name}@${agent.version}`,
    model: agent.model ? `${agent.model.name}@${agent.model.version}` : null,
    tools: Object.fromEntries([...tools.byName].map(([name, { version }]) => [name, version])),
    prompts,
    evaluators: Object.fromEntries(evaluators.map(({ name, version }) => [name, version])),
  };
}

/** The harness's version, with a hash of its settings. */
export function harnessVersion(setup: Setup): string {
  return `${HARNESS_VERSION}+${hashValue([settingsOf(setup), setup.replay?.version]).slice(0, 12)}`;
}

/** A run's id: a hash of all that changes its trials. Evaluators and the machine do not. */
export function runId({ seed, profile }: Setup, versions: VersionBundle): string {
  const { evaluators: _evaluators, environment: _environment, ...preimage } = versions;
  return hashValue({ ...preimage, seed, ablation: profileName(profile) });
}
