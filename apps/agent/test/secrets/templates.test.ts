import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test, vi } from "vitest";
import { soon } from "../services/support.ts";
import { startFakeVault } from "./fake-vault.ts";
import { secretBlock, startSecretsRig, template } from "./rig.ts";

vi.setConfig({ testTimeout: 90_000 });
const HUP = 'change_mode = "signal"\nchange_signal = "SIGHUP"';
const PASSWORD = '{{ with secret "secret/app" }}{{ .Data.data.password }}{{ end }}';

test("a template waits for a secret, follows it, and keeps its text while Vault is sealed", async () => {
  const vault = await startFakeVault();
  const job = await (await startSecretsRig(vault)).submit("web", `vault {}\n${template(PASSWORD, HUP)}`);
  await soon(job.said).toMatch(/cannot read secret\/app: .* has no secret there/);
  vault.data["secret/data/app"] = { password: "one" };
  await soon(job.notes).toHaveLength(1);
  expect(await job.file("secrets/out")).toBe("one");

  vault.isSealed = true;
  await soon(job.said).toMatch(/is sealed/);
  expect([await job.status(), await job.file("secrets/out")]).toEqual(["running", "one"]);
  Object.assign(vault, { isSealed: false, data: { "secret/data/app": { password: "two" } } });
  await soon(() => job.notes().slice(1)).toEqual(["hup"]);
  expect(await job.file("secrets/out")).toBe("two");
});

test("a secret that is read again unchanged renders nothing anew", async () => {
  const vault = await startFakeVault({ data: { "secret/data/app": { password: "one" } } });
  const text = `${PASSWORD}{{ timestamp "unix" }}`;
  const job = await (await startSecretsRig(vault)).submit("web", `vault {}\n${template(text, HUP)}`);
  await soon(() => vault.count("secret/data/app")).toBeGreaterThan(3);
  expect(job.notes()).toHaveLength(1);
});

test("a lease is renewed, also by the next agent, and is replaced once it or its token is lost", async () => {
  const vault = await startFakeVault({ leaseSeconds: 2 });
  const rig = await startSecretsRig(vault);
  const text = '{{ (secret "db/creds/app").Data.password }}';
  const job = await rig.submit("web", `vault { change_mode = "noop" }\n${template(text, HUP)}`);
  await soon(job.notes).toHaveLength(1);
  const first = await job.file("secrets/out");
  await rig.restart();
  const renewals = vault.count("sys/leases/renew");
  await soon(() => vault.count("sys/leases/renew")).toBeGreaterThan(renewals + 1);
  expect([vault.leases.size, job.notes().length, await job.file("secrets/out")]).toEqual([1, 1, first]);

  vault.leases.clear();
  await soon(() => job.notes().slice(1)).toEqual(["hup"]);
  expect(await job.file("secrets/out")).toBe(vault.secrets.at(-1));
  vault.tokens.clear();
  await soon(() => vault.logins).toHaveLength(2);
  await soon(async () => vault.secrets.indexOf(await job.file("secrets/out"))).toBeGreaterThan(
    vault.secrets.indexOf([...vault.tokens][0]),
  );
});

test("a template that reads Vault with no vault block fails its task, and says what to add", async () => {
  const job = await (await startSecretsRig(await startFakeVault())).submit("web", template(PASSWORD));
  await soon(job.status).toBe("failed");
  expect(await job.said()).toMatch(/Give it a "vault" block/);
});

test("no secret reaches the log, an event, the API, the file routes or the agent's own files", async () => {
  const [password, item] = ["correct-horse-battery", "staple-of-a-variable"];
  const vault = await startFakeVault({ data: { "secret/data/app": { password } } });
  const rig = await startSecretsRig(vault);
  await rig.call("var/nomad/jobs", "PUT", { Items: { item } });
  const blocks = `vault {}\n${secretBlock("v", "vault", "secret/app", 'engine = "kv_v2"')}${secretBlock("n", "nomad", "nomad/jobs")}`;
  const both = "${secret.v.password}-${secret.n.item}-${VAULT_TOKEN}";
  const piped = (pipe) => PASSWORD.replace(".password", `.password | ${pipe}`);
  const good = await rig.submit(
    "good",
    blocks + template(`A=${PASSWORD}\nB={{ (secret "db/creds/app").Data.password }}`, "env = true"),
    `command = "/bin/sh"\nargs = ["-c", "exec sleep 300", "${both}"]`,
  );
  const failing = [
    await rig.submit("command", blocks, `command = "/nonexistent/${both}"\nargs = ["${both}"]`),
    await rig.submit("folder", blocks, `command = "/bin/true"\nwork_dir = "/nonexistent/${both}"`),
    await rig.submit("function", blocks + template(piped("parseInt"))),
    await rig.submit("changed", blocks + template(piped("toUpper | parseInt"))),
    await rig.submit(
      "range",
      blocks + template('{{ range (secret "secret/app").Data.data.password | toUpper }}{{ end }}'),
    ),
    await rig.submit("env", blocks + template(`no sign ${piped("toUpper")}`, "env = true")),
  ];
  await soon(good.status).toBe("running");
  for (const job of failing) await soon(job.status).toBe("failed");
  expect(await failing[0].said()).toMatch(/nonexistent\/<redacted>-<redacted>-<redacted>/);
  expect(await good.file("secrets/out")).toContain(password);
  await rig.restart();

  const seen = { log: JSON.stringify(rig.log) };
  const routes = ["allocations", "evaluations", "jobs", "agent/self", "metrics"];
  for (const { ID, JobID } of await rig.call("allocations")) {
    routes.push(`allocation/${ID}`, `job/${JobID}`, `client/allocation/${ID}/snapshot`);
    for (const verb of ["cat", "readat", "stream", "ls"])
      for (const path of ["t/secrets", "t/secrets/out", "t/secrets/vault_token", "t/local/../secrets/out"])
        routes.push(`client/fs/${verb}/${ID}?follow=false&offset=0&limit=999&path=${path}`);
  }
  for (const route of routes) seen[route] = await (await rig.request(route)).text();
  for (const entry of readdirSync(rig.dataDir, { recursive: true, withFileTypes: true })) {
    const path = relative(rig.dataDir, join(entry.parentPath, entry.name));
    // A task's own secrets, and the link to the tmpfs.
    if (entry.isFile() && !/^(alloc\/[^/]+\/t|client)\/secrets\//.test(path))
      seen[path] = readFileSync(join(rig.dataDir, path), "latin1");
  }
  expect(Object.keys(seen).join()).toMatch(/cgwarden\.mdb.*keeper\/|keeper\/.*cgwarden\.mdb/);
  const secrets = [password, item, ...vault.secrets].map((secret) => secret.toLowerCase());
  const leaks = Object.entries(seen).filter(([, text]) => secrets.some((it) => text.toLowerCase().includes(it)));
  expect(leaks.map(([where]) => where)).toEqual([]);
});
