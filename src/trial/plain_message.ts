import { isObject } from "../identity/json.ts";

type Fields = Record<string, unknown>;

/** Gemini and Bedrock give a part no `type`: its one key says what it is. */
const KEYED_PARTS = new Map([
  ["functionCall", "tool_call"],
  ["function_call", "tool_call"],
  ["toolUse", "tool_call"],
  ["functionResponse", "tool_result"],
  ["function_response", "tool_result"],
  ["toolResult", "tool_result"],
]);

/** A message out of LangChain's envelope, or with ShareGPT's `from` and `value` renamed. */
export function plainMessage(message: unknown): unknown {
  if (!isObject(message)) return message;
  const { type, data, from, value } = message;
  if (typeof type === "string" && isObject(data)) return { ...data, type };
  if (typeof from !== "string" || "role" in message) return message;
  return { role: from === "gpt" ? "assistant" : from, content: value };
}

/** A part of a message, with a `type` if it is a call, a result or a thought that had none. */
export function plainPart(part: unknown): unknown {
  if (!isObject(part) || "type" in part) return part;
  if (part.thought === true) return { type: "thinking", text: part.text };
  if (isObject(part.reasoningContent)) {
    return { type: "thinking", text: Object(part.reasoningContent.reasoningText).text };
  }
  const key = Object.keys(part).find((name) => KEYED_PARTS.has(name) && isObject(part[name]));
  if (key === undefined) return part;
  const inner = part[key] as Fields;
  // Gemini leaves out the arguments of a call that has none.
  return { args: {}, id: inner.toolUseId, ...inner, type: KEYED_PARTS.get(key) };
}
