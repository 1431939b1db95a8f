/** A chat message as the Chat Completions API has it. */
export interface WireMessage {
  role: string;
  content: string | { text: string }[] | null;
}

/** A request to the Chat Completions API. */
export interface WireRequest {
  messages: WireMessage[];
  tools?: { function: { name: string } }[];
  stream?: boolean;
}

/** Text, calls as [name, arguments], or a whole response. */
export type Move = string | [string, unknown][] | Response;

export const textOf = ({ content }: WireMessage) =>
  Array.isArray(content) ? content.map((part) => part.text).join("") : content ?? "";

/** What the mock does for each `do:` word in the user's message. */
export function play({ messages }: WireRequest, signal: AbortSignal): Move | Promise<Move> {
  const at = messages.findLastIndex((m) => m.role === "user" && /do:\w+/.test(textOf(m)));
  const [, order, detail] = textOf(messages[at]).match(/do:(\w+) ?(\w*)/)!;
  const results = messages.slice(at).filter((m) => m.role === "tool").map(textOf);
  const last = results.at(-1);
  switch (order) {
    case "add":
      return last === "5" ? "It is 5." : [["add", { a: 2, b: 3 }]];
    case "call":
      return last === undefined ? [[detail, {}]] : `Got ${last}`;
    case "both":
      return last ? results.join(" ") : [["add", { a: 1, b: 1 }], ["add", { a: 2, b: 2 }]];
    case "loop":
      return [["add", { a: results.length, b: 0 }]];
    case "recall":
      return messages.map(textOf).join(" | ");
    case "hang":
      return new Promise((resolve) => signal.addEventListener("abort", () => resolve("late")));
    case "status":
      return Response.json({ error: { message: "it broke" } }, { status: Number(detail) });
    default:
      return Response.json({ error: { message: "it broke" } }, { status: 400 });
  }
}

/** A simulated Chat Completions server on loopback. Each reply has 10 tokens in and 4 out. */
export function mockModel(decide = play) {
  const requests: WireRequest[] = [];
  const closing = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const body: WireRequest = await request.json();
    const id = requests.push(body);
    const move = await decide(body, closing.signal);
    if (move instanceof Response) return move;
    const message = typeof move === "string" ? { role: "assistant", content: move } : {
      role: "assistant",
      content: null,
      tool_calls: move.map(([name, args], index) => ({
        index,
        id: `call_${body.messages.length}_${index}`,
        type: "function",
        function: { name, arguments: JSON.stringify(args) },
      })),
    };
    const finish_reason = typeof move === "string" ? "stop" : "tool_calls";
    const usage = { prompt_tokens: 10, completion_tokens: 4, total_tokens: 14 };
    const common = { id: `reply-${id}`, created: 0, model: "mock", usage };
    if (!body.stream) {
      const choices = [{ index: 0, message, finish_reason }];
      return Response.json({ ...common, object: "chat.completion", choices });
    }
    const choices = [{ index: 0, delta: message, finish_reason }];
    const chunk = JSON.stringify({ ...common, object: "chat.completion.chunk", choices });
    return new Response(`data: ${chunk}\n\ndata: [DONE]\n\n`, {
      headers: { "content-type": "text/event-stream" },
    });
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}/v1`,
    requests,
    async [Symbol.asyncDispose]() {
      closing.abort();
      await server.shutdown();
    },
  };
}
