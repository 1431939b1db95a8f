import { hashValue } from "../../identity/hash.ts";
import { asText, isObject, tryParseJson } from "../../identity/json.ts";
import { isAgents, readMessages, readReply, textOf } from "../read_messages.ts";
import { Transcript } from "../transcript.ts";

type Fields = Record<string, unknown>;

type Reply = Fields & ({ choices: unknown } | { output: unknown } | { content: unknown });

/** A row, with the conversation that it and any later exchanges hold. */
export interface Joined {
  /** The index of its first row. */
  index: number;
  row: unknown;
  transcript?: Transcript;
}

/** Whether a value is the body of a reply from OpenAI or Anthropic. */
export function isReply(value: unknown): value is Reply {
  if (!isObject(value)) return false;
  return isObject(Object(Object(value.choices)[0]).message) || value.object === "response" ||
    (value.role === "assistant" && "stop_reason" in value) ||
    (Array.isArray(value.output) && "usage" in value && !("input" in value));
}

/** A body, perhaps as JSON text, perhaps inside an HTTP or a batch envelope. */
function bodyOf(value: unknown): unknown {
  const inner = isObject(value) && !isReply(value) ? value.body ?? value.message ?? value : value;
  return typeof inner === "string" ? tryParseJson(inner) : inner;
}

function split(row: Fields): { request: Fields; reply: unknown; rest: Fields } | undefined {
  if (isReply(row)) {
    const { id, metadata, expected, instructions, input, messages, model, previous_response_id } =
      row;
    const request = { instructions, input, messages, model, previous_response_id };
    return {
      request,
      reply: row,
      rest: { id: input ?? messages ? undefined : id, metadata, expected },
    };
  }
  const { request, response, result, custom_id, ...rest } = row;
  const [asked, reply] = [bodyOf(request), bodyOf(response ?? result)];
  const isRequest = isObject(asked) && ("messages" in asked || "input" in asked);
  if (custom_id !== undefined && !("messages" in row)) {
    return { request: Object(asked), reply: reply ?? row, rest: { id: custom_id } };
  }
  return isRequest ? { request: asked, reply, rest } : undefined;
}

/** What was said and called. Ids, results and reasoning are left out: clients alter them. */
function fingerprint({ events }: Transcript): string {
  return hashValue(
    events.flatMap((event): unknown[] =>
      event.type === "tool_call"
        ? [[event.tool, event.args]]
        : event.type === "message" && event.role !== "system"
        ? [event.content.trim()]
        : []
    ),
  );
}

/**
 * Joins logged requests and replies into conversations. A request continues an earlier exchange if
 * it names its reply, or repeats all that was said in it. Other rows pass through.
 */
export function joinExchanges(rows: readonly unknown[]): Joined[] {
  const joined: Joined[] = [];
  const byContent = new Map<string, Joined[]>();
  const byReply = new Map<unknown, Joined>();

  function add(
    index: number,
    { request, reply, rest }: NonNullable<ReturnType<typeof split>>,
  ): void {
    const asked = request.messages ?? request.input ?? [];
    const cut = Array.isArray(asked) ? asked.findLastIndex(isAgents) + 1 : 0;
    const earlier = byReply.get(request.previous_response_id) ??
      (cut > 0
        ? byContent.get(
          fingerprint(readMessages(new Transcript(), (asked as unknown[]).slice(0, cut))),
        )?.shift()
        : undefined);
    byReply.delete(request.previous_response_id);
    const { model, tools } = request;
    const talk = earlier ??
      {
        index,
        row: { model: Object(reply).model ?? model, tools, ...rest },
        transcript: new Transcript(),
      };
    const transcript = talk.transcript!;
    if (!earlier) transcript.say("system", textOf(request.system ?? request.instructions ?? ""));
    readMessages(transcript, earlier && Array.isArray(asked) ? asked.slice(cut) : asked);
    if (!earlier) joined.push(talk);
    const { error, id } = Object(reply);
    if (!isReply(reply) || error) {
      const cause = error ? asText(error.message ?? error) : "the request has no reply";
      Object.assign(talk.row as Fields, { error: cause, failure_class: "INFRASTRUCTURE_FAILURE" });
      return;
    }
    readReply(transcript, { model, ...reply });
    if (id !== undefined) byReply.set(id, talk);
    const key = fingerprint(transcript);
    if (!byContent.get(key)?.push(talk)) byContent.set(key, [talk]);
  }

  rows.forEach((row, index) => {
    try {
      const exchange = isObject(row) ? split(row) : undefined;
      if (exchange) add(index, exchange);
      else joined.push({ index, row });
    } catch (error) {
      joined.push({ index, row: error });
    }
  });
  return joined;
}
