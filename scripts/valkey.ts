// A queue server on loopback, for the tests and benchmarks that need one.

/** A program, once it has printed some text. */
export async function whenItSays(
  child: Deno.ChildProcess,
  text: string,
): Promise<Deno.ChildProcess> {
  let seen = "";
  for await (const chunk of child.stdout.values({ preventCancel: true })) {
    if ((seen += new TextDecoder().decode(chunk)).includes(text)) return child;
  }
  throw new Error(`it ended before "${text}": ${seen}`);
}

/** A URL with a free port, and what starts a server there that keeps nothing on disk. */
export function valkey(
  ...flags: string[]
): { url: string; start(program?: string): Promise<Deno.ChildProcess> } {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = listener.addr;
  const args = ["--port", `${port}`, "--bind", "127.0.0.1", "--save", "", ...flags];
  return {
    url: `redis://127.0.0.1:${port}`,
    async start(program = "valkey-server"): Promise<Deno.ChildProcess> {
      const server = new Deno.Command(program, { args, stdout: "piped" }).spawn();
      return await whenItSays(server, "Ready to accept");
    },
  };
}
