// nomad: 1.11.3
// timeout: 600
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { tempDir, waitFor } from "@cgwarden/vm/host";
import { createLocalJWKSet, decodeJwt, decodeProtectedHeader, jwtVerify } from "jose";
import { ClientNode } from "../cluster/client-node.ts";
import { Servers } from "../cluster/servers.ts";
import { askTaskApi, IDENTITIES, jobWith } from "./support.ts";

const ISSUER = 'server { oidc_issuer = "https://issuer.example" }';
const servers = new Servers("1.11.3");
const client = new ClientNode(servers, "client");
const alone = new ClientNode(servers, "alone", { isAlone: true, config: ISSUER });
const TOKENS = ["secrets/nomad_token", "secrets/nomad_short-lived.jwt", "local/tokens/lasting"];

/** The same things, done under Nomad's servers and under our local agent. */
function side(node, env) {
  const self = {
    ...{ node, env, folder: "" },
    nomad: (args, input = undefined) => servers.attempt(args, { env: { ...env(), NOMAD_CLI_SHOW_HINTS: "0" }, input }),
    read: (path) => readFileSync(join(self.folder, path), "utf8"),
    ask: (route, body = undefined, token = self.read(TOKENS[0])) => askTaskApi(self.folder, route, token, body),
    get: async (path) => (await fetch(env().NOMAD_ADDR + path)).json(),
  };
  return self;
}
const theirs = side(client, () => servers.env);
const ours = side(alone, () => ({
  NOMAD_ADDR: alone.http,
  NOMAD_TOKEN: readFileSync(join(alone.folder, "data/client/api.token"), "utf8").trim(),
}));
const onBoth = (step) => Promise.all([step(ours), step(theirs)]);
const same = async (what, step) => assert.deepEqual(...(await onBoth(step)), what);

before(async () => {
  await servers.start({ config: `acl { enabled = true }\n${ISSUER}` });
  servers.token = (await waitFor(() => servers.api("acl/bootstrap", {}))).SecretID;
  await Promise.all([client.join(), (await alone.start()).waitForOutput(/agent ready/)]);
  await waitFor(async () => (await theirs.get("/.well-known/jwks.json")).keys.length);
  const job = jobWith("web", `${IDENTITIES}\nservice {\nname = "site"\nprovider = "nomad"\ntags = ["a"]\n}`);
  await onBoth(async (one) => {
    const { code, output } = await one.nomad(["job", "run", "-detach", "-"], job);
    assert.equal(code, 0, output);
    const placed = async () => JSON.parse((await one.nomad(["job", "allocs", "-json", "web"])).stdout)[0].ID;
    one.folder = join(one.node.folder, "data/alloc", await waitFor(placed), "t");
    await waitFor(() => one.read("local/env"));
  });
});
after(async () => {
  await ours.nomad(["job", "stop", "web"]);
  await Promise.all([client.destroy(), alone.destroy(), servers.stop()]);
  // A power cut would have emptied the tmpfs.
  for (const { folder } of [client, alone]) {
    const kept = await realpath(join(folder, "data/client/secrets")).catch(() => undefined);
    if (kept) rmSync(kept, { recursive: true });
  }
});

const masked = (text) =>
  text
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)/g, "TIME")
    .replace(/((?:index|time)(?:\\?")?\s*[:=(]?\s*)[1-9]\d*/gi, "$1N")
    .replace(/ +/g, " ");

test("the stock var commands print and exit as they do with Nomad", async () => {
  const files = tempDir({ "spec.nv.hcl": 'path = "from/spec"\nitems {\n  a = "1"\n}\n', value: "two\nlines é" });
  const commands = `list -out table
    put -out json a/b x=1 y=@${files}/value
    put -out json a/b x=2
    put -out table -force a/b x=3 z=<&>
    put -out json -check-index 99999 a/b x=4
    put -out json -check-index 99999 a/new x=4
    put -out json @${files}/spec.nv.hcl
    put -out none ab x=1
    get -out json a/b
    get -out table a/b
    get -out hcl from/spec
    get -item z a/b
    get -item none a/b
    get missing
    list -out table
    list -out json a/
    list -out terse -namespace *
    purge -check-index 99999 a/b
    purge a/b
    purge a/b
    list -out terse`;
  for (const line of commands.split(/\n\s*/)) {
    await same(line, async ({ nomad }) => {
      const { code, stdout, stderr } = await nomad(["var", ...line.split(" ")]);
      return [code, masked(stdout), masked(stderr)];
    });
  }
  for (const path of ["nomad/other", "nomad"])
    await same(path, async ({ nomad }) => (await nomad(["var", "put", path, "x=1"])).output.match(/code: \d+/)[0]);
  assert.match((await ours.nomad(["var", "lock", "a", "true"])).output, /does not support locks/);
});

test("tokens have Nomad's header and claims, and the published keys verify them", async () => {
  for (const path of TOKENS) {
    await same(path, async ({ read, get, folder }) => {
      const keys = createLocalJWKSet(await get("/.well-known/jwks.json"));
      const { payload } = await jwtVerify(read(path), keys, { clockTolerance: 60 });
      const { iat, nbf, exp, jti, nomad_allocation_id: id, ...rest } = payload;
      const header = { ...decodeProtectedHeader(read(path)), kid: "" };
      return [header, rest, nbf - iat, exp && exp - iat, jti.length, folder.includes(id)];
    });
  }
  await same("discovery", ({ get }) => get("/.well-known/openid-configuration"));
  for (const path of ["/.well-known/jwks.json", "/.well-known/openid-configuration"])
    assert.deepEqual((await theirs.ask(`GET ${path}`)).json, await theirs.get(path));
});

test("the Task API answers a task's token as Nomad's own API does", async () => {
  for (const path of ["nomad/jobs/web", "nomad/jobs/web/g/t", "nomad/jobs/db"])
    await onBoth(({ nomad }) => nomad(["var", "put", path, "x=1"]));
  const routes = ["GET var/nomad/jobs/web", "GET var/nomad/jobs", "GET var/nomad/jobs/db", "GET vars", "GET services"];
  routes.push("GET vars?namespace=*", "GET service/site", "GET service/none", "PUT var/nomad/jobs/web");
  routes.push("DELETE var/nomad/jobs/web", "GET jobs", "GET nodes");
  const shape = (status, text) => [
    status,
    status === 200 ? masked(text).replace(/\w{8}(-\w{4}){3}-\w{12}/g, "ID") : "",
  ];
  const sorted = ([status, text]) => [status, text && JSON.parse(text.replaceAll(":N", ":0"))];
  for (const route of routes) {
    const [method, path] = route.split(" ");
    const body = method === "PUT" ? { Items: { x: "2" } } : undefined;
    const headers = { "X-Nomad-Token": theirs.read(TOKENS[0]) };
    const real = await fetch(`${servers.address}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const expected = sorted(shape(real.status, await real.text()));
    for (const { status, text } of await onBoth(({ ask }) => ask(route, body)))
      assert.deepEqual(sorted(shape(status, text)), expected, `${route}: ${text}`);
  }
  for (const { status, text } of await onBoth(({ ask }) => ask("GET vars", undefined, "a.b.c")))
    assert.equal(status, 403, text);
});

test("a policy that the servers attach to the job lets its token write, with check-and-set", async () => {
  const Rules = 'namespace "default" { variables { path "state/*" { capabilities = ["write", "read", "destroy"] } } }';
  await servers.api("acl/policy/web", { Name: "web", Rules, JobACL: { Namespace: "default", JobID: "web" } });
  const put = (query, x) => theirs.ask(`PUT var/state/a${query}`, { Items: { x } });
  const { index } = await put("?cas=0", "1");
  const blocked = theirs.ask(`GET var/state/a?index=${index}`);
  const conflict = await put("?cas=0", "2");
  assert.deepEqual([conflict.status, conflict.json.Items], [409, { x: "1" }]);
  assert.equal((await put(`?cas=${index}`, "3")).status, 200);
  assert.deepEqual((await blocked).json.Items, { x: "3" });
  assert.equal((await theirs.ask("PUT var/state/a.b", { Items: { x: "1" } })).status, 400);
  assert.equal((await theirs.ask("DELETE var/state/a")).status, 204);
});

test("renewal and the socket carry on after an agent's restart, which needs no server", async () => {
  await servers.all[0].kill();
  const before = await onBoth(({ read }) => [read("local/env"), read(TOKENS[0]), read(TOKENS[2])]);
  await onBoth(async ({ node }) => {
    await node.process.stop("SIGKILL");
    await (await node.start()).waitForOutput(/agent ready/);
  });
  const early = theirs.ask("GET var/nomad/jobs/web");
  const marks = await onBoth(({ read }) => [decodeJwt(read(TOKENS[1])).exp, read("local/signals").length]);
  servers.all[0].start();
  await servers.leader();
  assert.notEqual((await early).status, 403);
  for (const [index, { read, ask }] of [ours, theirs].entries()) {
    const [exp, signals] = marks[index];
    await waitFor(() => decodeJwt(read(TOKENS[1])).exp > exp && read("local/signals").length > signals);
    assert.deepEqual([read("local/env"), read(TOKENS[0]), read(TOKENS[2])], before[index]);
    assert.deepEqual((await ask("GET var/nomad/jobs/web")).json.Items, { x: "1" });
  }
});
