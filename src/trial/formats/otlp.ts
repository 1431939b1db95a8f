import { asText, toJson } from "../../identity/json.ts";
import { warn } from "../../input/errors.ts";
import { type Draft, draftEach, type Drafts, isoTime, recordedScore } from "../draft.ts";
import type { ModelCallEvent, RecordedScore, Timing } from "../event.ts";
import { amount, textOrNone } from "../model_call.ts";
import { isAgents, readMessages, readReply, textOf } from "../read_messages.ts";
import { NOT_RECORDED, Transcript } from "../transcript.ts";
import type { ExecutionFailure } from "../trial.ts";
import { FAILURES } from "./facts.ts";
import { messagesOf, readSpans, type Span, structureOf } from "./spans.ts";

type Kind = "model" | "tool" | "agent" | undefined;

function kindOf({ attributes }: Span): Kind {
  const operation = attributes["gen_ai.operation.name"] ?? attributes["llm.request.type"];
  if (operation === "execute_tool" || (!operation && "gen_ai.tool.name" in attributes)) {
    return "tool";
  }
  if (operation === "invoke_agent" || operation === "invoke_workflow") return "agent";
  if (operation) {
    return /^(chat|generate_content|(text_)?completion)$/.test(String(operation))
      ? "model"
      : undefined;
  }
  return Object.keys(attributes).some((key) =>
      /^gen_ai\.(usage|prompt|input|request\.model)/.test(key)
    )
    ? "model"
    : undefined;
}

/** OpenTelemetry traces. Each one that has gen_ai spans is a trial. */
export function readOtlp(rows: readonly unknown[]): Drafts {
  const traces = [...Map.groupBy(readSpans(rows), ({ trace }) => trace).values()].filter((spans) =>
    spans.some(kindOf)
  );
  if (traces.length === 0) throw new Error("it has no gen_ai spans of a model, a tool or an agent");
  const drafts = draftEach(traces, readTrace);
  const mute =
    drafts.filter((draft) => typeof draft !== "string" && draft.case.task === NOT_RECORDED).length;
  if (mute > 0) {
    warn(`${mute} of ${drafts.length} traces hold no message content, so their answers are empty.`);
  }
  return { drafts, place: (index) => `trace ${traces[index][0].trace}` };
}

/**
 * The spans of one kind, each call once. Frameworks, SDKs and clients each wrap a call in a span of
 * their own, so only the innermost counts, and it takes what it lacks from a sole wrapper.
 */
function innermost(spans: Span[], kind: Kind): Span[] {
  const byId = new Map(spans.map((span) => [span.id, span]));
  const wrappersOf = (span: Span): Span[] => {
    const seen = new Set([span]);
    for (let up = byId.get(span.parent); up && !seen.has(up); up = byId.get(up.parent)) {
      // A tool's own model call is not the same call as the one that asked for the tool.
      if ((kindOf(up) ?? kind) !== kind) break;
      seen.add(up);
    }
    const tool = span.attributes["gen_ai.tool.name"];
    return [...seen].slice(1).filter((up) =>
      kindOf(up) === kind && up.attributes["gen_ai.tool.name"] === tool
    );
  };
  const chains = spans.filter((span) => kindOf(span) === kind).map((span) => ({
    span,
    wrappers: wrappersOf(span),
  }));
  const outer = new Set(chains.flatMap(({ wrappers }) => wrappers));
  const leaves = chains.filter(({ span }) => !outer.has(span));
  const wrapped = Map.groupBy(leaves.flatMap(({ wrappers }) => wrappers), (wrapper) => wrapper);
  return leaves.map(({ span, wrappers }) => {
    const sole = wrappers.filter((wrapper) => wrapped.get(wrapper)!.length === 1).reverse();
    return {
      ...span,
      attributes: Object.assign({}, ...[...sole, span].map(({ attributes }) => attributes)),
    };
  });
}

function readTrace(spans: Span[]): Draft {
  const root = spans.find((span) => kindOf(span) === "agent");
  const models = innermost(spans, "model");
  const steps = [...models, ...innermost(spans, "tool")].sort((a, b) => Number(a.start - b.start));
  const timed = spans.filter(kindOf);
  const [origin, finish] = [
    timed[0].start,
    timed.reduce((last, { end }) => end > last ? end : last, 0n),
  ];
  const timing = ({ start, end }: Span): Timing => ({
    start_ms: Number(start - origin) / 1e6,
    duration_ms: Math.max(0, Number(end - start)) / 1e6,
  });

  const transcript = new Transcript();
  const instructions = (models[0] ?? root)?.attributes["gen_ai.system_instructions"];
  transcript.say("system", textOf(structureOf(instructions) ?? ""));
  let heard = false;
  if (root && !models.some((span) => messagesOf(span, "input").length > 0)) {
    readMessages(transcript, messagesOf(root, "input"));
  }
  let hiddenCalls = false;
  steps.forEach((span, index) => {
    if (kindOf(span) === "tool") return readTool(transcript, span, steps[index - 1], timing(span));
    // Each request repeats the conversation so far: only what follows the last reply is new.
    const input = messagesOf(span, "input");
    const fresh = input.slice(input.findLastIndex(isAgents) + 1).filter((message) =>
      Object(message).role !== "system"
    );
    if (!(span.error && models.at(-1) !== span)) {
      readMessages(transcript, heard ? fresh : input);
      heard ||= input.length > 0;
    }
    const [output = {}] = messagesOf(span, "output");
    const made = transcript.calls.length;
    const call = { ...modelCall(span), ...timing(span) };
    if (!span.error) readReply(transcript, Object(output), call);
    const next = steps[index + 1];
    hiddenCalls ||= /tool|function/.test(call.stop_reason ?? "") &&
      transcript.calls.length === made && !(next && kindOf(next) === "tool");
  });
  const final = root && readMessages(new Transcript(), messagesOf(root, "output")).answer;
  if (final && final !== transcript.answer) transcript.say("assistant", final);

  const own = (name: string): unknown => root?.attributes[`assize.${name}`];
  const [task = NOT_RECORDED, ...turns] = transcript.said("user").filter((text) =>
    text.trim() !== ""
  );
  const first = models[0]?.attributes ?? {};
  const failed = root ?? models.at(-1);
  const failure = String(failed?.attributes["error.type"]);
  return {
    case: {
      id: own("case_id") ?? (task === NOT_RECORDED ? spans[0].trace || undefined : undefined),
      task,
      turns: turns.length > 0 ? turns : undefined,
      category: own("category"),
      trace_id: spans[0].trace,
    },
    benchmark: textOrNone(own("benchmark")),
    run: own("run_id") === undefined ? undefined : `${own("run_id")} ${own("attempt")}`,
    ablation: textOrNone(own("ablation")),
    seed: Number.isSafeInteger(own("seed")) ? Number(own("seed")) : undefined,
    agent: textOrNone(root?.attributes["gen_ai.agent.name"] ?? first["gen_ai.agent.name"]) ??
      textOrNone(String(timed[0].service ?? "").replace(/^unknown_service.*/, "")),
    model: textOrNone(
      root?.attributes["gen_ai.request.model"] ?? first["gen_ai.response.model"] ??
        first["gen_ai.request.model"],
    ),
    transcript,
    // An agent's span alone does not show whether it called anything.
    evidence: hiddenCalls || steps.length === 0 ? [] : transcript.evidence,
    steps: models.length || null,
    ...models.length === 0 && root && usageOf(root),
    failure_class: failed?.error === undefined
      ? null
      : FAILURES.includes(failure)
      ? failure as ExecutionFailure
      : root
      ? "AGENT_ERROR"
      : "INFRASTRUCTURE_FAILURE",
    error: failed?.error,
    latency_ms: finish > origin ? Number(finish - origin) / 1e6 : null,
    started_at: origin > 0n ? isoTime(Number(origin / 1_000_000n)) : null,
    recorded: evaluationsOf(spans),
  };
}

function usageOf({ attributes }: Span): Pick<ModelCallEvent, "input_tokens" | "output_tokens"> {
  const count = (...names: string[]): number | null =>
    amount(
      Number(
        names.map((name) => attributes[`gen_ai.usage.${name}`]).find((value) =>
          value !== undefined
        ),
      ),
    ) ?? null;
  return {
    input_tokens: count("input_tokens", "prompt_tokens"),
    output_tokens: count("output_tokens", "completion_tokens"),
  };
}

function modelCall(span: Span): ModelCallEvent {
  const get = (name: string): unknown => span.attributes[`gen_ai.${name}`];
  return {
    type: "model_call",
    model: textOrNone(get("response.model") ?? get("request.model")) ?? "unknown",
    ...usageOf(span),
    cached_tokens:
      amount(get("usage.cache_read.input_tokens") ?? get("usage.cache_read_input_tokens")) ||
      undefined,
    stop_reason: textOrNone(
      get("completion.0.finish_reason") ?? [structureOf(get("response.finish_reasons"))].flat()[0],
    ),
    cost_usd: amount(span.attributes["assize.cost_usd"] ?? get("usage.cost")),
    provider_id: textOrNone(get("response.id")),
  };
}

/** A tool's span completes the call that the model asked for, or else stands for it. */
function readTool(
  transcript: Transcript,
  span: Span,
  previous: Span | undefined,
  timing: Timing,
): void {
  const { attributes, error } = span;
  const key = {
    id: attributes["gen_ai.tool.call.id"],
    tool: attributes["gen_ai.tool.name"] ?? span.name.replace(/^execute_tool ?/, ""),
  };
  const batch = attributes["assize.batch"];
  const together = previous &&
    (batch === undefined
      ? span.start < previous.end
      : batch === previous.attributes["assize.batch"]);
  if (!together && previous && kindOf(previous) === "tool") transcript.endTurn();
  const args = attributes["gen_ai.tool.call.arguments"] ??
    attributes["gcp.vertex.agent.tool_call_args"];
  const result = attributes["gen_ai.tool.call.result"];
  const call = transcript.find(key, (call) => call.start_ms === undefined) ??
    transcript.call(key, args);
  Object.assign(call, timing);
  // Without an outcome here, the call stays open for the one in the next request.
  if (error === undefined && result === undefined) return;
  transcript.close(
    call,
    error === undefined ? { result: toJson(structureOf(result)) } : { error: asText(error) },
  );
}

function evaluationsOf(spans: Span[]): RecordedScore[] | undefined {
  const scores = spans.flatMap(({ events }) => events)
    .filter(({ name, attributes }) =>
      name === "gen_ai.evaluation.result" && !attributes["assize.advisory"]
    )
    .map(({ attributes }) => {
      const get = (name: string): unknown => attributes[`gen_ai.evaluation.${name}`];
      const label = String(get("score.label"));
      const passed = /^(pass|correct)/i.test(label)
        ? true
        : /^(fail|incorrect)/i.test(label)
        ? false
        : undefined;
      return {
        ...recordedScore(String(get("name") ?? "evaluation"), get("score.value") ?? passed),
        passed,
      };
    });
  return scores.length > 0 ? scores : undefined;
}
