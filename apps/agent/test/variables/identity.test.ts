import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { acceptJob, parseJob } from "@cgwarden/jobspec";
import { createLocalJWKSet, decodeJwt, jwtVerify } from "jose";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { JOB_FEATURES } from "../../src/node/features.ts";
import { eventually, startTestAgent } from "../api/harness.ts";
import { askTaskApi, IDENTITIES, jobWith } from "./support.ts";

vi.setConfig({ testTimeout: 90_000 });

async function submit(agent, name, blocks) {
  await agent.json("PUT jobs", { Job: parseJob(jobWith(name, blocks)) });
  const [{ ID }] = await agent.json(`GET job/${name}/allocations`);
  const folder = join(agent.context.dataDir, "alloc", ID, "t");
  const read = (path) => readFileSync(join(folder, path), "utf8");
  const state = async () => (await agent.json(`GET allocation/${ID}`)).TaskStates.t;
  return { ID, folder, read, state, started: () => eventually(() => read("local/env")) };
}

test("a task gets its identities, which the published key verifies, and hears of each renewal", async () => {
  const agent = await startTestAgent({ config: { oidcIssuer: "https://issuer.example/" } });
  const task = await submit(agent, "web", `${IDENTITIES}\nenv { COPY = "\${NOMAD_TOKEN}" }`);
  const env = await task.started();
  const discovery = await (await fetch(`${agent.url}/.well-known/openid-configuration`)).json();
  expect(discovery.jwks_uri).toBe("https://issuer.example/.well-known/jwks.json");
  const jwks = await (await fetch(`${agent.url}/.well-known/jwks.json`)).json();
  expect(Object.keys(jwks.keys[0]).sort()).toEqual(["alg", "e", "kid", "kty", "n", "use"]);
  const claims = async (path) => (await jwtVerify(task.read(path), createLocalJWKSet(jwks), discovery)).payload;
  expect(await claims("secrets/nomad_token")).toMatchObject({ aud: "nomadproject.io", nomad_allocation_id: task.ID });
  expect(await claims("local/tokens/lasting")).toMatchObject({
    aud: ["one", "two"],
    sub: "global:default:web:g:t:lasting",
  });
  expect(statSync(join(task.folder, "secrets/nomad_token")).mode & 0o777).toBe(0o600);
  expect(env).toContain(`NOMAD_TOKEN=${task.read("secrets/nomad_token")}\n`);
  expect(env).toContain(`NOMAD_UNIX_ADDR=unix://${task.folder}/secrets/api.sock\n`);
  expect(env).toContain(`COPY=${task.read("secrets/nomad_token")}\n`);
  expect(env).not.toContain("NOMAD_TOKEN_lasting");

  const first = decodeJwt(/NOMAD_TOKEN_short_lived=(.*)/.exec(env)[1]);
  await eventually(() => task.read("local/signals"));
  const renewed = decodeJwt(task.read("secrets/nomad_short-lived.jwt"));
  expect([first.exp - first.iat, renewed.exp > first.exp]).toEqual([4, true]);
  expect((await task.state()).Restarts).toBe(0);
  expect(JSON.stringify(agent.context.store.values("runner"))).not.toContain("eyJ");
});

test("a task's env block wins over its token", async () => {
  const task = await submit(await startTestAgent(), "web", 'identity { env = true }\nenv { NOMAD_TOKEN = "mine" }');
  expect(await task.started()).toContain("NOMAD_TOKEN=mine\n");
});

test("change_mode restart gives a task its new token in its environment", async () => {
  const blocks = 'identity {\nname = "a"\nttl = "3s"\nenv = true\nchange_mode = "restart"\n}';
  const task = await submit(await startTestAgent(), "web", blocks);
  const token = async () => /NOMAD_TOKEN_a=(.*)/.exec(await task.started())[1];
  const first = await token();
  await eventually(async () => expect(await token()).not.toBe(first));
});

test("through the Task API a token reads its job's variables and services, and nothing else, while it lives", async () => {
  const agent = await startTestAgent();
  for (const path of ["nomad/jobs/web", "nomad/jobs/db"]) await agent.json(`PUT var/${path}`, { Items: { path } });
  const service = 'service {\nname = "site"\nprovider = "nomad"\n}';
  const web = await submit(agent, "web", `identity { file = true }\n${service}`);
  const db = await submit(agent, "db", "identity { file = true }");
  await Promise.all([web.started(), db.started()]);
  const [token, dbToken] = [web, db].map(({ read }) => read("secrets/nomad_token"));
  const ask = (route, offered = token) =>
    askTaskApi(web.folder, route, offered, route.startsWith("PUT") ? { Items: { x: "1" } } : undefined);

  const { json, index } = await ask("GET var/nomad/jobs/web");
  expect(json.Items).toEqual({ path: "nomad/jobs/web" });
  const blocked = ask(`GET var/nomad/jobs/web?index=${index}`);
  await agent.json("PUT var/nomad/jobs/web", { Items: { x: "2" } });
  expect((await blocked).json.Items).toEqual({ x: "2" });
  expect((await ask("GET vars")).json).toMatchObject([{ Path: "nomad/jobs/web" }]);
  await eventually(async () => expect((await ask("GET service/site")).json).toMatchObject([{ AllocID: web.ID }]));
  expect((await ask("GET services")).json).toMatchObject([{ Services: [{ ServiceName: "site" }] }]);
  expect((await ask("GET agent/health")).json.client.ok).toBe(true);

  const refused = ["GET var/nomad/jobs/db", "PUT var/nomad/jobs/web", "DELETE var/nomad/jobs/web", "GET jobs"];
  refused.push("PUT jobs", `GET client/fs/ls/${web.ID}`, "DELETE service/site/x", "PUT operator/keyring/reset");
  for (const route of refused) expect((await ask(route)).status, route).toBe(403);
  expect((await ask("GET vars", "")).status).toBe(401);
  const forged = [dbToken.split(".").slice(0, 2), token.split(".")[2]].flat().join(".");
  for (const offered of ["word", forged, agent.token]) expect((await ask("GET vars", offered)).status).toBe(403);
  expect((await agent.call("GET jobs", undefined, { "X-Nomad-Token": token })).status).toBe(403);

  expect((await ask("GET var/nomad/jobs/db", dbToken)).status).toBe(200);
  await agent.json("DELETE job/db");
  await eventually(async () => expect((await ask("GET var/nomad/jobs/db", dbToken)).status).toBe(403));
});

test("a plain task has no socket and makes no key, and a lost key holds up only a task that needs it", async () => {
  const agent = await startTestAgent();
  const keyFile = join(agent.context.stateDir, "root.key");
  const plain = await submit(agent, "plain", "");
  await plain.started();
  expect([keyFile, join(plain.folder, "secrets/api.sock")].map(existsSync)).toEqual([false, false]);
  await agent.json("PUT var/a", { Items: { x: "1" } });
  renameSync(keyFile, `${keyFile}.away`);
  const waiting = await submit(agent, "web", "identity { env = true }");
  await eventually(async () => expect(JSON.stringify(await waiting.state())).toContain(`${keyFile} is missing`));
  await (await submit(agent, "other", "")).started();
  renameSync(`${keyFile}.away`, keyFile);
  expect(await waiting.started()).toContain("NOMAD_TOKEN=");
});

test.each([
  ['name = "a b"', "needs a name"],
  ['ttl = "1h"', "cannot have a ttl"],
  ['change_mode = "script"', "change_mode must be one of"],
  ['change_mode = "signal"', "needs change_signal"],
  ['filepath = "local/x"', "needs file = true"],
  ['file = true\nfilepath = "../other/local/x"', "inside the task's folder"],
  ['aud = [""]', "empty audience"],
])("an identity with %j is refused", (settings, message) => {
  const job = parseJob(jobWith("web", `identity {\n${settings}\n}`));
  expect(() => acceptJob(job, { features: JOB_FEATURES })).toThrow(message);
});

test("run takes variables from its flags, and serves them on a socket whose path is too long to bind", async () => {
  const scratch = mkdtempSync(join(tmpdir(), "identity-"));
  onTestFinished(() => rmSync(scratch, { recursive: true }));
  const TMPDIR = join(scratch, "deep".repeat(30));
  mkdirSync(TMPDIR);
  const ask = `require("http").get({ socketPath: "secrets/api.sock", path: "/v1/var/nomad/jobs/web",
    agent: false, headers: { "X-Nomad-Token": process.env.NOMAD_TOKEN } }, (reply) => reply.pipe(process.stdout))`;
  const file = join(scratch, "web.hcl");
  writeFileSync(file, jobWith("web", "identity { env = true }", `'${process.execPath}' -e '${ask}'`, "batch"));
  const flags = ["--no-cgroups", "--nomad-var", "nomad/jobs/web:a=1", "--nomad-var", "nomad/jobs/web:b=x:y"];
  const { stdout } = await promisify(execFile)(process.execPath, [inject("cli"), "run", ...flags, file], {
    env: { ...process.env, TMPDIR },
  });
  expect(stdout).toContain('"Items":{"a":"1","b":"x:y"}');
});
