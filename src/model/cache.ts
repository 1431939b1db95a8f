import { join } from "node:path";
import { z } from "zod";
import { hashValue } from "../identity/hash.ts";
import { tryParseJson } from "../identity/json.ts";
import { InputError, messageOf } from "../input/errors.ts";
import { tokenCount, type Usage } from "./usage.ts";

/** A reply, with what the transcript and the cap need to know of it. */
export interface Answer<Value> {
  value: Value;
  usage: Usage;
  stop: string;
  providerId?: string;
}

const answerSchema = z.object({
  value: z.json(),
  usage: z.record(z.string(), tokenCount),
  stop: z.string(),
  providerId: z.string().optional(),
});

/** Recorded replies, a file each. A request is kept only as the hash that names the file. */
export class ResponseCache {
  readonly dir: string;
  readonly strict: boolean;

  constructor(dir: string, strict: boolean) {
    this.dir = dir;
    this.strict = strict;
  }

  /** The reply recorded under a key. A damaged file is a miss. */
  read<Value>(key: string): Answer<Value> | undefined {
    let text: string;
    try {
      text = Deno.readTextFileSync(this.#path(key));
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return undefined;
      throw new InputError(`Cannot read the cache ${this.dir}: ${messageOf(error)}`);
    }
    return answerSchema.safeParse(tryParseJson(text)).data as Answer<Value> | undefined;
  }

  /**
   * Records a reply, and gives the one to go on with. When two runs of a sweep ask the same at
   * once, both go on with the first reply, as both will get it in a replay.
   */
  write<Value>(key: string, answer: Answer<Value>): Answer<Value> {
    const first = this.read<Value>(key);
    if (first !== undefined) return first;
    const path = this.#path(key);
    const draft = `${path}.${crypto.randomUUID()}.tmp`;
    try {
      Deno.mkdirSync(this.dir, { recursive: true });
      Deno.writeTextFileSync(draft, `${JSON.stringify(answer)}\n`);
      Deno.renameSync(draft, path);
    } catch (error) {
      throw new InputError(`Cannot write to the cache ${this.dir}: ${messageOf(error)}`);
    }
    return answer;
  }

  #path(key: string): string {
    return join(this.dir, `${hashValue(["file", key]).slice(0, 40)}.json`);
  }
}
