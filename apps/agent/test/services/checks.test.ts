import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http2";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { freePorts } from "@cgwarden/vm/host";
import { expect, onTestFinished, test } from "vitest";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { CheckState } from "../../src/hooks/services/checks/check-state.ts";
import { startTestAgent } from "../api/harness.ts";
import { issue } from "../support/certificates.ts";
import { task } from "../support/runner-rig.ts";
import { block, check, service } from "./job-text.ts";
import { jobOf, serve, soon, startRig, target } from "./support.ts";

const ownCatalog = { consul: { useLocalCatalog: true } };
const checked = (port, ...lines) => service("nomad", "a", 'port = "http"', check("http", `port = "${port}"`, ...lines));
const byName = (results) =>
  Object.fromEntries(results.map(({ Check, Status, Output }) => [Check, `${Status} ${Output}`.trim()]));

test("a deployment waits for its checks, unless it goes by task states or ignores them", async () => {
  const [rig, app] = await Promise.all([startRig(), target(503)]);
  await rig.submit({ group: checked(app.port), update: 'min_healthy_time = "0s"' });
  await rig.submit({ name: "states", group: checked(app.port), update: 'health_check = "task_states"' });
  await rig.submit({ name: "ignores", group: checked(app.port, 'on_update = "ignore"') });
  await soon(() => [rig.deployment("states"), rig.deployment("ignores")]).toEqual(["successful", "successful"]);
  expect(rig.deployment()).toBe("running");
  await rig.restart();
  app.code = 200;
  await soon(rig.deployment).toBe("successful");
});

test.each([
  ["in place", {}],
  ["by a new task", { argv: ["serve", "2"] }],
])("a version whose check fails is rolled back: %s", async (_how, parts) => {
  const [rig, good, bad] = await Promise.all([startRig(), target(), target(500)]);
  const update = 'min_healthy_time = "0s";auto_revert = true';
  await rig.submit({ group: checked(good.port), update });
  await soon(rig.deployment).toBe("successful");
  await rig.submit({ group: checked(bad.port), update: `${update};healthy_deadline = "2s"`, ...parts });
  await soon(() => rig.node.state.deployments().map(({ Status }) => Status)).toEqual([
    "successful",
    "failed",
    "successful",
  ]);
  expect(rig.said("Alloc Unhealthy")).toEqual([
    expect.stringMatching(/^Checks not passing .* answered 500: the database is down$/),
  ]);
  expect(rig.checks()).toMatchObject([{ Status: "success", StatusCode: 200 }]);
});

test("check_restart restarts a task that hangs, and that spends the restart policy", async () => {
  const [rig, hung] = await Promise.all([startRig(), serve(() => {})]);
  const policy =
    block("restart", 'attempts = 1;delay = "100ms"') + block("reschedule", "attempts = 0;unlimited = false");
  await rig.submit({ group: policy + checked(hung.port, block("check_restart", 'limit = 2;grace = "0s"')) });
  await soon(rig.status).toBe("failed");
  expect(rig.said("Restart Signaled")).toEqual(
    Array(2).fill(expect.stringMatching(/unhealthy: no answer within the timeout of 1s/)),
  );
  expect([rig.host.runs.length, rig.said("Not Restarting")]).toEqual([
    2,
    [expect.stringMatching(/Exceeded allowed attempts/)],
  ]);
});

test("each bad target gives an event that names the cause, and holds up no other check", async () => {
  const endless = (code) =>
    serve((_request, reply) => {
      const timer = setInterval(() => reply.write("x".repeat(65_536)), 1);
      reply.writeHead(code).on("close", () => clearInterval(timer));
    });
  const ports = {
    good: (await target()).port,
    unknown: "htp",
    closed: (await freePorts(1))[0],
    silent: (await serve(() => {})).port,
    loop: (await serve((_request, reply) => reply.writeHead(302, { location: "/" }).end())).port,
    rude: (await serve((request) => request.socket.end())).port,
    odd: (await serve((request) => request.socket.end("SSH-2.0\r\n"))).port,
    flood: (await endless(500)).port,
    stream: (await endless(200)).port,
  };
  const rig = await startRig();
  const checks = Object.entries(ports).map(([name, port]) => check("http", `name = "${name}";port = "${port}"`));
  await rig.submit({ group: service("nomad", "a", ...checks) });
  await soon(() => rig.said("Check Failed").sort()).toEqual(
    [
      /"closed".*ECONNREFUSED/,
      /"flood".*answered 500: x{100}/,
      /"loop".*10 redirects/,
      /"odd".*Parse Error/,
      /"rude".*closed with no answer/,
      /"silent".*no answer within/,
      /"unknown".*the port "htp"/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(rig.said("Check Notice").join()).toMatch(/"stream".*has no end/);
  expect(byName(rig.checks())).toMatchObject({ good: "success http ok", stream: "success http ok" });
  expect(Math.max(...rig.checks().map(({ Output }) => Output.length))).toBeLessThan(3200);
});

test("an http check sends its method, headers and body, follows redirects, and verifies TLS unless told not to", async () => {
  const seen = [];
  const app = await serve(async (request, reply) => {
    seen.push([request.method, request.url, request.headers.host, request.headers["x-a"], await text(request)]);
    reply.writeHead(request.url === "/next" ? 204 : 307, { location: "/next" }).end();
  });
  const secure = await serve((_request, reply) => reply.end(), issue("app", issue("ca")));
  const rig = await startRig();
  const header = block("header", 'Host = ["shop"];X-A = ["1", "${NOMAD_GROUP_NAME}"]');
  const checks = [
    check("http", `name = "post";port = ${app.port};path = "/a b?c=d";method = "POST";body = "é"`, header),
    check("tcp", `name = "tcp";port = ${app.port}`),
    check("http", `name = "strict";port = ${secure.port};protocol = "https"`),
    check("http", `name = "lax";port = ${secure.port};protocol = "https";tls_skip_verify = true`),
  ];
  await rig.submit({ group: service("nomad", "a", ...checks) });
  await soon(() => byName(rig.checks())).toEqual({
    post: "success http ok",
    tcp: "success tcp ok",
    strict: expect.stringMatching(/^failure .*certificate/),
    lax: "success http ok",
  });
  expect(seen.slice(0, 2)).toEqual(["/a%20b?c=d", "/next"].map((url) => ["POST", url, "shop", "1, g", "é"]));
});

test("an answer counts the same however it is cut up, and a header cannot add lines to the request", async () => {
  const inPieces = (...pieces) =>
    serve(async ({ socket }) => {
      for (const piece of pieces) await sleep(20).then(() => socket.write(piece));
      socket.end();
    });
  const ports = {
    split: await inPieces("HTTP/1.", "1 200 OK\r\n\r\n"),
    hints: await inPieces("HTTP/1.1 103 Early Hints\r\n\r\n", "HTTP/1.1 500 No\r\n\r\nlate"),
    chunked: await inPieces("HTTP/1.1 503 No\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n", "1\r\nc\r\n0\r\n\r\n"),
  };
  const checks = Object.entries(ports).map(([name, { port }]) => check("http", `name = "${name}";port = ${port}`));
  const forged = check("http", `name = "forged";port = ${ports.split.port}`, block("header", 'A = ["1\\r\\nB: 2"]'));
  const rig = await startRig();
  await rig.submit({ group: service("nomad", "a", ...checks, forged) });
  await soon(() => byName(rig.checks())).toEqual({
    split: "success http ok",
    hints: expect.stringMatching(/^failure .* 500: late$/),
    chunked: expect.stringMatching(/^failure .* 503: abc$/),
    forged: expect.stringMatching(/^failure Invalid character in header/),
  });
  expect(rig.said("Check Notice")).toEqual([]);
});

test("the service of a poststop task does not keep a restored allocation from being healthy", async () => {
  const [rig, app] = await Promise.all([startRig(), target(503)]);
  const poststop = task("last", "exit 0", block("lifecycle", 'hook = "poststop"') + service("nomad", "late"));
  await rig.submit({ group: checked(app.port) + poststop });
  await soon(rig.status).toBe("running");
  await rig.restart();
  app.code = 200;
  await soon(rig.deployment).toBe("successful");
});

test("in Consul's place, a service is listed only while no check of it fails, also across a restart", async () => {
  const [rig, app] = await Promise.all([startRig(ownCatalog), target(503)]);
  await rig.submit({ group: service("consul", "a", check("http", `port = ${app.port}`)) });
  await soon(rig.checks).toMatchObject([{ Status: "failure" }]);
  expect(rig.names()).toEqual([]);
  app.code = 429;
  await soon(rig.names).toEqual(["a"]);
  expect([rig.checks()[0].Status, rig.deployment()]).toEqual(["warning", "running"]);
  await rig.restart();
  expect(rig.names()).toEqual(["a"]);
  app.code = 500;
  await soon(rig.names).toEqual([]);
});

test("a grpc check asks for its service's health", async () => {
  const server = createServer().on("stream", async (stream) => {
    const name = (await text(stream)).slice(7);
    if (name === "other") return stream.respond({ ":status": 200, "grpc-status": "5" }, { endStream: true });
    stream.respond({ ":status": 200 }, { waitForTrailers: true });
    stream
      .on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }))
      .end(Buffer.of(0, 0, 0, 0, 2, 8, name === "down" ? 2 : 1));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const [rig, plain] = await Promise.all([startRig(ownCatalog), target()]);
  const checks = ["up", "down", "other"].map((name) =>
    check("grpc", `name = "${name}";port = ${server.address().port};grpc_service = "${name}"`),
  );
  await rig.submit({ group: service("consul", "a", ...checks, check("grpc", `name = "plain";port = ${plain.port}`)) });
  await soon(() => byName(rig.checks())).toEqual({
    up: "success grpc ok",
    down: expect.stringMatching(/^failure .*NOT_SERVING/),
    other: expect.stringMatching(/^failure .*gRPC status 5/),
    plain: expect.stringMatching(/^failure/),
  });
});

test("a script runs in its task, and one that overruns is killed", async () => {
  const agent = await startTestAgent({ config: { consul: { ...defaultAgentConfig.consul, useLocalCatalog: true } } });
  const pidFile = join(agent.context.dataDir, "pids");
  const scripts = {
    ok: "echo $WHO ${NOMAD_TASK_NAME}",
    warn: "echo low >&2 && exit 1",
    bad: "exit 2",
    slow: `echo $$ >>${pidFile} && exec sleep 600`,
  };
  const checks = Object.entries(scripts).map(([name, line]) =>
    check("script", `name = "${name}";command = "/bin/sh";args = ["-c", "${line}"]`),
  );
  const missing = check("script", 'name = "missing";command = "/no/such"');
  await agent.json("PUT jobs", {
    Job: jobOf({ task: block("env", 'WHO = "me"'), group: service("consul", "a", 'task = "t"', ...checks, missing) }),
  });
  const [{ ID }] = await agent.json("GET allocations");
  await soon(async () => byName(Object.values(await agent.json(`GET client/allocation/${ID}/checks`)))).toEqual({
    ...{ ok: "success me t", warn: "warning low", bad: "failure /bin/sh exited with 2" },
    ...{ slow: "failure no answer within the timeout of 1s", missing: expect.stringMatching(/^failure .*no\/such/) },
  });
  await soon(() => existsSync(`/proc/${Number.parseInt(readFileSync(pidFile, "utf8"), 10)}`)).toBe(false);
});

/** Feeds a check one outcome a second from its task's start, and gives its status after each, or `R` for a restart. */
function replay(settings, outcomes) {
  let [nowMs, restarted] = [0, false];
  const scope = { runningSinceMs: () => 0, emit() {}, restart: () => (restarted = true) };
  const planned = { check: { Name: "c", Interval: 1e9, ...settings } };
  const state = new CheckState(planned, scope, { now: () => nowMs, wallTime: (atMs) => atMs });
  const statuses = [...outcomes].map((letter, index) => {
    [nowMs, restarted] = [index * 1000, false];
    state.count({ status: { s: "success", w: "warning", f: "failure" }[letter], output: "" }, nowMs);
    return restarted ? "R" : state.status[0];
  });
  return statuses.join("");
}

test.each([
  [{ FailuresBeforeCritical: 3 }, "sffsfff", "ssssssf"],
  [{ FailuresBeforeCritical: 3, FailuresBeforeWarning: 2 }, "sfff", "sswf"],
  [{ SuccessBeforePassing: 2 }, "fsfss", "ffffs"],
  [{ CheckRestart: { Limit: 3, Grace: 0 } }, "ffsfff", "ffsffR"],
  [{ CheckRestart: { Limit: 2, Grace: 3e9 } }, "fffff", "ffffR"],
  [{ CheckRestart: { Limit: 2, Grace: 0 } }, "ww", "wR"],
  [{ CheckRestart: { Limit: 2, Grace: 0, IgnoreWarnings: true } }, "fwfw", "fwfw"],
])("with %j, the outcomes %s give %s", (settings, outcomes, expected) => {
  expect(replay(settings, outcomes)).toBe(expected);
});
