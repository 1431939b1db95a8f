import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import {
  defineAgent,
  defineEvaluator,
  defineModel,
  digest,
  estimateCost,
  FakeLLM,
  InfrastructureError,
  InputError,
  react,
  run,
  score,
  type StopError,
  sweep,
  toCases,
} from "../../mod.ts";
import { localLedger } from "../../src/model/controls.ts";
import { tempDir } from "../_support.ts";
import { type Body, CHAT, fail, MESSAGES, mockServer } from "./_mock.ts";
import { eventsOf, QUIET, rows, someCases, swallowing, textUnder, user } from "./_runs.ts";

const TEN = { inputTokens: 8, outputTokens: 2 };
/** A dime a reply. */
const PRICES = { input: 10_000, output: 10_000 };

/** A model whose every reply is new. */
const counting = (options = {}) =>
  new FakeLLM((_, index) => ({ content: `Reply ${index}`, ...TEN }), options);
const strict = (dir: string) => ({ ...QUIET, cache: { dir, strict: true } });

Deno.test("FakeLLM follows its script, records requests and throws on one too many", async () => {
  const model = new FakeLLM([{ calls: [{ name: "add" }] }, new Error("scripted"), "Five"]);
  const first = await model.chat(user("A"));
  assert.deepEqual(first.message.calls, [{ id: "call_1_0", name: "add", args: {} }]);
  await assert.rejects(model.chat(user("B")), /scripted/);
  assert.equal((await model.chat(user("C"))).message.content, "Five");
  await assert.rejects(model.chat(user("D")), /did not expect request 4, which ends with "D"/);
  assert.deepEqual(model.requests, ["A", "B", "C", "D"].map(user));
  assert.equal(model.name, "simulated:fake");
  assert.notEqual(new FakeLLM(["a"]).version, new FakeLLM(["b"]).version);
  await assert.rejects(new FakeLLM(() => undefined).chat(user("E")), /did not expect/);
});

Deno.test("a model of one's own is retried, and counts once when it wraps another", async () => {
  const inner = new FakeLLM([new InfrastructureError("down"), "Hello"]);
  const outer = defineModel("outer", async (request) => {
    await sleep(0);
    return { content: (await inner.chat(request)).message.content, ...TEN };
  }, { retries: 1, backoffMs: 0 });
  const [trial] = rows(await run(someCases(), swallowing(outer), QUIET));
  assert.deepEqual([trial.answer, trial.steps, trial.input_tokens], ["Hello", 1, 8]);
  await assert.rejects(defineModel("odd", () => ({ text: "a" }) as Body).chat(user("")), /"text"/);
});

Deno.test("a model call past the step limit is never sent, however often it is asked for", async () => {
  const model = counting();
  const agent = defineAgent("loops", async () => {
    while (true) await model.chat(user("Again")).catch(() => {});
  });
  const [trial] = rows(await run(someCases(), agent, { ...QUIET, limits: { steps: 3 } }));
  assert.deepEqual([trial.failure_class, model.requests.length], ["STEP_LIMIT", 3]);
});

Deno.test("repeats have replies of their own, and a second sweep makes no call", async () => {
  using cache = tempDir();
  const model = counting();
  const twice = defineAgent("twice", async () => {
    const replies = await Promise.all([model.chat(user("Same")), model.chat(user("Same"))]);
    return replies.map(({ message }) => message.content).join();
  }, { model });
  const options = { ...QUIET, agents: [twice], seeds: [1, 2, 3], cache: cache.path };
  const recorded = await sweep(someCases(2), options);
  const replayed = await sweep(someCases(2), { ...options, concurrency: 1 });
  assert.equal(model.requests.length, 12);
  assert.equal(new Set(rows(replayed).flatMap(({ answer }) => answer.split(","))).size, 12);
  assert.deepEqual(digest(replayed), digest(recorded));
  assert.equal(eventsOf(rows(replayed)[0], "model_call")[0].cache_hit, true);
});

Deno.test("a replay has the same digest although parallel calls ended out of order", async () => {
  using cache = tempDir();
  const model = new FakeLLM(async ({ messages }, index) => {
    await sleep(index % 2 === 0 ? 20 : 0);
    return `${messages[0].content} ${index}`;
  });
  const both = async () => {
    const replies = await Promise.all(["A", "A longer one"].map((text) => model.chat(user(text))));
    return replies.map(({ message }) => message.content).join();
  };
  // Two agents ask the same at once, and so share their entries.
  const agents = [defineAgent("a", both), defineAgent("b", both)];
  const recorded = await sweep(someCases(), { ...QUIET, agents, cache: cache.path });
  const replayed = await sweep(someCases(), { ...strict(cache.path), agents });
  assert.deepEqual(digest(replayed), digest(recorded));
});

Deno.test("requests that differ in any one part have entries of their own", async () => {
  using cache = tempDir();
  await using server = mockServer([CHAT.text("Hello")]);
  const base = CHAT.model(server.url);
  const tools = [{ name: "a", description: "", parameters: {} }];
  const variants = [
    [base, user("Hi")],
    [base, user("Hi!")],
    [base, { messages: [{ role: "system", content: "Be brief" }, ...user("Hi").messages] }],
    [base, { ...user("Hi"), maxTokens: 5 }],
    [base, { ...user("Hi"), tools }],
    [base, { ...user("Hi"), schema: { type: "object" } }],
    [CHAT.model(`${server.url}/other`), user("Hi")],
    [CHAT.model(server.url, { model: "n" } as Body), user("Hi")],
    [CHAT.model(server.url, { temperature: 0 } as Body), user("Hi")],
  ] as const;
  for (const [model, request] of [...variants, ...variants]) {
    const agent = defineAgent("a", async () => (await model.chat(request)).message.content);
    await run(someCases(), agent, { ...QUIET, cache: cache.path });
  }
  assert.equal(server.requests.length, variants.length);
});

Deno.test("an error is not recorded, and a damaged entry is recorded again", async () => {
  using cache = tempDir();
  await using server = mockServer([{ error: "busy" }, CHAT.text("Hello")]);
  const agent = swallowing(CHAT.model(server.url, { retries: 0 }));
  const again = async () => rows(await run(someCases(), agent, { ...QUIET, cache: cache.path }))[0];
  assert.equal((await again()).failure_class, "INFRASTRUCTURE_FAILURE");
  assert.equal((await again()).answer, "Hello");
  const [{ name }] = Deno.readDirSync(cache.path);
  Deno.truncateSync(`${cache.path}/${name}`, 20);
  assert.deepEqual([(await again()).answer, (await again()).answer], ["Hello", "Hello"]);
  assert.equal(server.requests.length, 3);
});

Deno.test("a rejected request replays under a strict cache, and is asked again otherwise", async () => {
  using cache = tempDir();
  await using server = mockServer([fail(400, { message: "too long" }), CHAT.text("Hello")]);
  const agent = react(CHAT.model(server.url));
  const recorded = await run(someCases(), agent, { ...QUIET, cache: cache.path });
  assert.equal(rows(recorded)[0].failure_class, "AGENT_ERROR");
  assert.equal(digest(await run(someCases(), agent, strict(cache.path))), digest(recorded));
  await run(someCases(), agent, { ...QUIET, cache: cache.path });
  assert.equal(rows(await run(someCases(), agent, strict(cache.path)))[0].answer, "Hello");
});

Deno.test("a strict cache needs no key and no server, and a miss stops the batch", async () => {
  using cache = tempDir();
  const server = mockServer([MESSAGES.text("Hello")]);
  const recording = { ...QUIET, cache: cache.path };
  const recorded = await run(someCases(2), swallowing(MESSAGES.model(server.url)), recording);
  await server.close();
  const keyless = swallowing(MESSAGES.model(server.url, { apiKey: "" }));
  assert.deepEqual(digest(await run(someCases(2), keyless, strict(cache.path))), digest(recorded));
  await assert.rejects(
    run(someCases(3), keyless, strict(cache.path)),
    (error) => error instanceof InputError && /no reply from anthropic:m.*c2/.test(error.message),
  );
});

Deno.test("a reply that repeats a secret is not readable on disk, and still replays exactly", async () => {
  using cache = tempDir();
  const model = new FakeLLM(({ messages }) => `You said ${messages[0].content}`);
  const agent = defineAgent("a", async (ctx) => {
    return (await model.chat(user(ctx.task))).message.content.length;
  });
  const cases = toCases([{ task: "open sesame" }, { task: "call 555-0100" }, { task: "plain" }]);
  const hidden = {
    secrets: { password: "open sesame" },
    redact: (text: string) => text.replace(/\d{3}-\d{4}/, "[phone]"),
  };
  const recorded = await run(cases, agent, { ...QUIET, ...hidden, cache: cache.path });
  assert.doesNotMatch(textUnder(cache.path), /sesame|555-0100/);
  assert.match(textUnder(cache.path), /You said plain/);
  const replayed = await run(cases, agent, { ...strict(cache.path), ...hidden });
  assert.deepEqual(digest(replayed), digest(recorded));
});

Deno.test("a judge's and a simulated user's calls are cached too", async () => {
  using cache = tempDir();
  const model = counting();
  const ask = async () => (await model.chat(user("Well?"))).message.content;
  const judge = defineEvaluator("judge", async () => await ask() !== await ask());
  const next = (_: unknown, messages: readonly unknown[]) => messages.length > 2 ? null : ask();
  const options = { ...QUIET, cache: cache.path };
  for (let pass = 0; pass < 2; pass++) {
    const conductor = { version: "1", model, next };
    const trials = await run(someCases(), defineAgent("a", () => "Hi"), { ...options, conductor });
    assert.equal(rows(await score(trials, [judge], options))[0].passed, true);
    assert.equal(model.requests.length, 3);
  }
});

Deno.test("a cap on tokens or money stops cleanly, and a resume runs the rest", async () => {
  for (const cap of [{ tokens: 100 }, { usd: 1 }]) {
    using store = tempDir();
    const model = counting({ prices: PRICES, version: "1" });
    const agent = { ...swallowing(model), version: "1" };
    const stops: string[] = [];
    const onStop = (stop: StopError) => stops.push(stop.reason);
    const options = { ...QUIET, store: store.path, concurrency: 1, cap, onStop };
    const first = await run(someCases(12), agent, options);
    assert.deepEqual([first.height, model.requests.length, stops], [10, 10, ["cap"]]);
    assert.ok(rows(first).every(({ answer }) => answer.startsWith("Reply")));
    const all = await run(someCases(12), agent, { ...options, resume: true });
    assert.deepEqual([all.height, model.requests.length], [12, 12]);
  }
});

Deno.test("a cap that cannot be counted is refused, and replayed replies are free", async () => {
  const unpriced = counting();
  const undeclared = { ...swallowing(unpriced), model: undefined };
  for (const agent of [swallowing(unpriced), undeclared]) {
    await assert.rejects(run(someCases(), agent, { ...QUIET, cap: { usd: 1 } }), /has no prices/);
  }
  assert.equal(unpriced.requests.length, 0);
  const silent = swallowing(defineModel("silent", () => "Hello"));
  await assert.rejects(run(someCases(), silent, { ...QUIET, cap: { tokens: 9 } }), /token counts/);

  using cache = tempDir();
  const options = { ...QUIET, cache: cache.path };
  await run(someCases(3), swallowing(unpriced), options);
  const replayed = await run(someCases(3), swallowing(unpriced), {
    ...options,
    cap: { tokens: 0 },
  });
  assert.equal(replayed.height, 3);
});

Deno.test("pacing spaces out requests, and the time limit leaves the wait out", async () => {
  const ledger = localLedger();
  const waits = await Promise.all([1, 2, 3].map(() => ledger.book(60_000)));
  assert.deepEqual(waits.map((ms) => Math.round(ms / 60_000)), [0, 1, 2]);

  const start = performance.now();
  const options = { ...QUIET, requestsPerMinute: 120, limits: { timeoutMs: 900 } };
  const trials = rows(await run(someCases(3), swallowing(counting()), options));
  assert.ok(performance.now() - start >= 990);
  assert.deepEqual(trials.map((trial) => trial.failure_class), [null, null, null]);
});

Deno.test("bad controls are refused", async () => {
  const bad = [{ requestsPerMinute: 0 }, { cap: { dollars: 1 } }, { cap: { usd: NaN } }, {
    cache: "",
  }];
  for (const options of bad) {
    await assert.rejects(
      run(someCases(), react(counting()), { ...QUIET, ...options as Body }),
      InputError,
    );
  }
});

Deno.test("an estimate scales a pilot to every case and seed, with an interval", async () => {
  const model = new FakeLLM(({ messages }) => {
    return {
      content: "Hi",
      inputTokens: 1 + Number(messages[0].content.slice(5)),
      outputTokens: 0,
    };
  }, { prices: PRICES });
  const [row] = rows(
    await estimateCost(someCases(200), swallowing(model), { ...QUIET, seeds: [1, 2, 3] }),
  );
  assert.deepEqual([row.n, row.n_unknown, row.planned_trials, model.requests.length], [
    10,
    0,
    600,
    10,
  ]);
  const truth = 3 * 200 * 201 / 2;
  assert.ok(row.tokens_low < truth && truth < row.tokens_high && row.tokens_high < 3 * truth);
  assert.ok(row.ci_low < truth / 100 && truth / 100 < row.ci_high);
  assert.ok(Math.abs(row.cost_usd - 60 * row.pilot_cost_usd) < 1e-9);
});

Deno.test("an estimate counts judges, and what it cannot know is null", async () => {
  const priced = counting({ prices: PRICES });
  const evaluators = [defineEvaluator("judge", async () => !!await priced.chat(user("Well?")))];
  const estimate = async (model: FakeLLM, options: object) =>
    rows(await estimateCost(someCases(5), swallowing(model), { ...QUIET, ...options }))[0];
  const all = await estimate(priced, { evaluators });
  assert.deepEqual([all.cost_usd, all.ci_low, all.ci_high], [1, 1, 1]);
  const one = await estimate(counting(), { pilot: 1 });
  assert.deepEqual([one.cost_usd, one.tokens, one.tokens_high], [null, 50, null]);
  const down = await estimate(new FakeLLM(() => new InfrastructureError("down")), {});
  assert.deepEqual([down.n, down.n_unknown, down.tokens], [0, 5, null]);
  await assert.rejects(estimate(priced, { pilot: 0 }), /pilot must be/);
});
