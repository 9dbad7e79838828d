import { once } from "node:events";
import { readdirSync, readlinkSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { eventually, shellJob, startTestAgent } from "./harness.ts";

const good = shellJob("j", "true");
const head = (token, route, ...more) =>
  [`${route} HTTP/1.1`, "Host: localhost", `X-Nomad-Token: ${token}`, ...more, "", ""].join("\r\n");

test.each([
  ["malformed JSON", "PUT jobs", '{"Job": {', 400, "not valid JSON"],
  ["bytes that are not UTF-8", "PUT jobs", Buffer.from([0x22, 0xff, 0x22]), 400, "not valid JSON"],
  ["a job without its wrapper", "PUT jobs", good, 400, "at Job: it is missing"],
  ["null", "PUT jobs", "null", 400, "Invalid request body"],
  ["deep nesting", "PUT jobs", `${"[".repeat(100_000)}${"]".repeat(100_000)}`, 400, "nested"],
  ["a field of the wrong type", "PUT jobs", { Job: { ...good, TaskGroups: 7 } }, 400, "TaskGroups"],
  ["a job with no groups", "PUT jobs", { Job: { ID: "j" } }, 400, "group"],
  ["another job than the URL's", "PUT job/other", { Job: good }, 400, 'URL names "other"'],
  [
    "a stale index",
    "PUT jobs",
    { Job: good, EnforceIndex: true, JobModifyIndex: 5 },
    400,
    "Enforcing job modify index",
  ],
  ["a negative count", "PUT job/j/scale", { Count: -1, Target: { Group: "g" } }, 400, "at Count"],
  ["an index that is no number", "GET jobs?index=soon", undefined, 400, '"index" must be'],
  ["a wait with no unit", "GET jobs?index=1&wait=5", undefined, 400, '"wait" must be'],
  ["a malformed filter", "GET jobs?filter=x", undefined, 400, "filter at character 2"],
  ["a filter where there is no list", "GET regions?filter=x", undefined, 400, "filter"],
  ["another region", "GET jobs?region=mars", undefined, 400, "No path to region"],
  ["a broken escape", "GET job/%zz", undefined, 400, "escape"],
  ["an unknown job", "DELETE job/j", undefined, 404, "job not found"],
  ["an unknown allocation", "GET client/fs/ls/..", undefined, 404, "Unknown allocation"],
  ["a wrong method", "DELETE jobs", undefined, 405, "PUT or GET"],
  ["an unsupported route", "GET acl/tokens", undefined, 501, "does not support GET /v1/acl/tokens"],
])("%s gets a clear answer and changes nothing", async (_, route, body, status, text) => {
  const { call, context } = await startTestAgent();
  const index = context.state.index();
  expect(await call(route, body)).toMatchObject({ status, text: expect.stringContaining(text) });
  expect(context.state.index()).toBe(index);
});

test("a body with a byte order mark and CRLF is read like a clean one", async () => {
  const { call } = await startTestAgent();
  const body = `\ufeff${JSON.stringify({ Job: good }, null, "\t").replaceAll("\n", "\r\n")}`;
  expect((await call("POST jobs", body)).status).toBe(200);
});

test("an oversized body is refused before it is sent, or as soon as it passes the limit", async () => {
  const { raw, token, call } = await startTestAgent({ limits: { bodyBytes: 1024 } });
  const openings = [
    head(token, "PUT /v1/jobs", "Content-Length: 99999999999"),
    head(token, "PUT /v1/jobs", "Content-Length: 2000", "Expect: 100-continue"),
    `${head(token, "PUT /v1/jobs", "Transfer-Encoding: chunked")}800\r\n${"x".repeat(0x800)}\r\n`,
  ];
  for (const opening of openings) {
    expect(String(await once(raw(opening).socket, "data"))).toMatch(/^HTTP\/1.1 413 .*over the limit of 1 KiB/s);
  }
  const persistent = { "X-Nomad-Token": token, Connection: "keep-alive" };
  expect((await call("PUT jobs", "x".repeat(100_000), persistent)).status).toBe(413);
});

test("a client that stalls is timed out", async () => {
  const { raw, token } = await startTestAgent({ limits: { headersMs: 1000, bodyMs: 300 } });
  const stalled = ["", "GET /v1/jo", `${head(token, "PUT /v1/jobs", "Content-Length: 99")}{`].map(raw);
  for (const { answer } of stalled) expect(await answer).toMatch(/^HTTP\/1.1 408/);
});

test("a crowd of silent strangers makes way for a caller, and ends no one's blocked query", async () => {
  const { raw, token, call, json } = await startTestAgent({ limits: { unauthenticated: 4, headersMs: 600_000 } });
  const { socket } = raw(head(token, "GET /v1/jobs"));
  await once(socket, "data");
  socket.write(head(token, "GET /v1/jobs?index=1"));
  const crowd = Array.from({ length: 20 }, () => raw(""));
  await crowd[10].answer;
  expect((await call("GET jobs")).status).toBe(200);
  const [woken] = await Promise.all([once(socket, "data"), json("PUT jobs", { Job: good })]);
  expect(String(woken)).toMatch(/^HTTP\/1.1 200/);
});

test("a client that vanishes in mid-body registers nothing", async () => {
  const { raw, token, json } = await startTestAgent();
  const body = JSON.stringify({ Job: good });
  const { socket, answer } = raw(`${head(token, "PUT /v1/jobs", `Content-Length: ${body.length + 1}`)}${body}`);
  socket.end();
  await answer;
  expect(await json("GET jobs")).toEqual([]);
});

test.each(["stalls", "vanishes"])("a reader that %s has its file closed", async (fate) => {
  const limits = { stalledReaderMs: fate === "stalls" ? 1000 : 600_000 };
  const { raw, token, runScript, context } = await startTestAgent({ limits });
  const id = await runScript("j", "touch local/big; exec sleep 60");
  const path = `${context.runner.get(id).directory}/main/local/big`;
  await eventually(() => truncateSync(path, 2 ** 33));
  const target = (descriptor) => {
    try {
      return readlinkSync(`/proc/self/fd/${descriptor}`);
    } catch {}
  };
  const { socket } = raw(head(token, `GET /v1/client/fs/cat/${id}?path=main/local/big`));
  socket.pause();
  await eventually(() => expect(readdirSync("/proc/self/fd").map(target)).toContain(path));
  if (fate === "vanishes") socket.destroy();
  await eventually(() => expect(readdirSync("/proc/self/fd").map(target)).not.toContain(path));
  socket.destroy();
});
