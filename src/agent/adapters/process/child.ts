import { setTimeout as sleep } from "node:timers/promises";
import { type Message, readLine } from "./protocol.ts";

/** How to start a process. */
export interface Launch {
  command: readonly string[];
  cwd?: string;
  env?: Record<string, string>;
}

/** Hears what a process does. */
export interface Listener {
  message(message: Message): void;
  /** Lines that it wrote beside the protocol, to either stream. */
  log(text: string): void;
  /** It has died, or broken the protocol and been killed. The error's message lacks a subject. */
  fail(error: Error): void;
}

/** A process that writes more than this without ending a line is not speaking the protocol. */
const LONGEST_LINE = 64 * 2 ** 20;
const TAIL_KEPT = 4000;
/** How long a process has to end by itself, and its pipes to drain once it has. */
const GRACE_MS = 1000;
const WINDOWS = Deno.build.os === "windows";
/** JSON leaves these as they are, and some readers of lines split at them. */
const OTHER_LINE_BREAKS = /[\u0085\u2028\u2029]/g;
/** Node names a module by its whole URL, and the host's would crowd an error out of the output. */
const MODULE_AS_URL = /(?<=data:text\/javascript,)\S{200,}/g;

const encoder = new TextEncoder();
const running = new Set<Child>();

/** Each child leads a process group of its own, which no signal to this process reaches. */
function killAll(): void {
  for (const child of running) child.kill();
}

/** An agent's process: its lines in both directions, and its end. */
export class Child {
  /** Resolves once it has ended and its pipes are closed. */
  readonly ended: Promise<void>;
  listener: Listener | undefined;
  readonly #process: Deno.ChildProcess;
  readonly #stdin: WritableStreamDefaultWriter<Uint8Array>;
  #alive = true;
  #exited = false;
  /** The end of what it has written beside the protocol since {@link forget}. */
  #tail = "";

  /** Starts it. This throws if the program cannot be run. */
  constructor({ command: [program, ...args], cwd, env }: Launch) {
    this.#process = new Deno.Command(program, {
      args,
      cwd,
      env: { NO_COLOR: "1", PYTHONUNBUFFERED: "1", PYTHONUTF8: "1", ...env },
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
      detached: !WINDOWS,
    }).spawn();
    this.#stdin = this.#process.stdin.getWriter();
    running.add(this);
    addEventListener("unload", killAll);
    this.ended = this.#watch();
  }

  /** Whether it can take another trial. */
  get alive(): boolean {
    return this.#alive;
  }

  /** Sends it a message. If it has died, its listener hears of that instead. */
  send(message: unknown): void {
    const line = JSON.stringify(message).replace(
      OTHER_LINE_BREAKS,
      (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    this.#stdin.write(encoder.encode(`${line}\n`)).catch(() => {});
  }

  /** Drops its earlier output, which is no part of the next trial. */
  forget(): void {
    this.#tail = "";
  }

  /** A failure's cause, with the last that the process wrote. */
  explain(cause: string): string {
    const tail = this.#tail.trim();
    return tail === "" ? cause : `${cause}. Its output ends:\n${tail}`;
  }

  /** Kills it and every process that it started. */
  kill(): void {
    this.#alive = false;
    if (!running.delete(this)) return;
    const { pid } = this.#process;
    try {
      if (!WINDOWS) return Deno.kill(-pid, "SIGKILL");
      new Deno.Command("taskkill", { args: ["/T", "/F", "/PID", String(pid)] }).outputSync();
    } catch {
      // Either the group is gone, or Deno may run this one program and signal no others.
      if (!this.#exited) this.#process.kill("SIGKILL");
    }
  }

  /** Closes its input, which asks it to end, and kills it if it does not. */
  async stop(): Promise<void> {
    this.#alive = false;
    this.#stdin.close().catch(() => {});
    await orAfter(GRACE_MS, this.ended);
    this.kill();
    await this.ended;
  }

  async #watch(): Promise<void> {
    const [stdout, stderr] = [this.#process.stdout.getReader(), this.#process.stderr.getReader()];
    const reading = Promise.all([
      this.#read(stdout, (lines) => lines.forEach((line) => this.#hear(line))),
      this.#read(stderr, (lines) => this.#log(lines.join("\n"))),
    ]);
    const { code, signal } = await this.#process.status;
    this.#exited = true;
    this.kill();
    // A descendant that left the group may hold the pipes open for ever.
    await orAfter(GRACE_MS, reading);
    await Promise.allSettled([stdout.cancel(), stderr.cancel(), this.#stdin.close()]);
    this.#fail(signal ? `was killed by ${signal}` : `exited with code ${code}`);
  }

  async #read(
    reader: ReadableStreamDefaultReader<Uint8Array>,
    take: (lines: string[]) => void,
  ): Promise<void> {
    const decoder = new TextDecoder();
    let rest = "";
    for (;;) {
      const { value } = await reader.read().catch(() => ({ value: undefined }));
      if (value === undefined) return rest === "" ? undefined : take([rest]);
      const lines = decoder.decode(value, { stream: true }).split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop()!;
      if (lines.length > 0) take(lines);
      if (rest.length > LONGEST_LINE) {
        return this.#fail(`wrote a line of more than ${LONGEST_LINE / 2 ** 20} MiB`);
      }
    }
  }

  #hear(line: string): void {
    const message = readLine(line);
    if (message === undefined) this.#log(line);
    else if (message instanceof Error) this.#fail(message.message);
    // With no one listening, it is still at work on a trial that has ended.
    else if (this.listener === undefined) this.kill();
    else this.listener.message(message);
  }

  #log(written: string): void {
    if (written.trim() === "") return;
    const text = written.replace(MODULE_AS_URL, "…");
    const all = `${this.#tail}${text}\n`;
    // Cut between lines where it can be, since half a secret would not be redacted.
    this.#tail = all.length <= TAIL_KEPT ? all : all.slice(-TAIL_KEPT).replace(/^.*\n(?=.)/, "");
    this.listener?.log(text.trimEnd());
  }

  #fail(cause: string): void {
    const { listener } = this;
    this.listener = undefined;
    this.kill();
    listener?.fail(new Error(this.explain(cause)));
  }
}

async function orAfter(ms: number, waiting: Promise<unknown>): Promise<void> {
  const timer = new AbortController();
  await Promise.race([waiting, sleep(ms, undefined, { signal: timer.signal }).catch(() => {})]);
  timer.abort();
}
