import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { schedule, supplyOf } from "../../../src/base/work/schedule.ts";
import { RequestsFirst } from "../../../src/web/requests_first.ts";

function spin(ms) {
  for (const end = performance.now() + ms; performance.now() < end;);
}

/** How many of 400 items that never wait are done before a byte that the 40th sent is read. */
async function doneBeforeHearing(options) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const client = connect(server.address().port, "127.0.0.1");
  const [[socket]] = await Promise.all([once(server, "connection"), once(client, "connect")]);
  const stop = new AbortController();
  socket.once("data", () => stop.abort());
  const items = supplyOf(400, Array(400).keys());
  const work = (item) => {
    if (item === 40) client.write("x");
    return Promise.resolve(spin(5));
  };
  const done = await schedule(items, work, stop, { noun: "items", progress: false, ...options });
  client.destroy();
  socket.destroy();
  await once(server.close(), "close");
  return done;
}

Deno.test("work that never waits lets a socket be heard, at any concurrency", async () => {
  for (const concurrency of [1, 8]) assert.ok(await doneBeforeHearing({ concurrency }) < 120);
  assert.ok(await doneBeforeHearing({ giveWay: new RequestsFirst().giveWay }) < 60);
});
