import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { soon } from "../services/support.ts";
import { startFakeVault } from "./fake-vault.ts";
import { secretBlock, startSecretsRig } from "./rig.ts";

vi.setConfig({ testTimeout: 90_000 });
const RENEW = "auth/token/renew-self";

test("a task logs in with its identity, role and namespace, and gets the token where its block says", async () => {
  const vault = await startFakeVault();
  const rig = await startSecretsRig(
    vault,
    'create_from_role = "all"\ndefault_identity { aud = ["ours"], extra_claims { at = "${job.id}" } }',
  );
  const [{ ID }] = await rig.call("nodes");
  await soon(async () => (await rig.call(`node/${ID}`)).Attributes).toMatchObject({
    ...{ "vault.version": "1.21.4", "vault.accessible": "true", "plugins.secrets.vault.version": "1.0.0" },
  });
  const plain = await rig.submit("plain", 'vault { namespace = "team" }\nenv { SHOWN = "${VAULT_NAMESPACE}" }');
  await soon(plain.notes).toHaveLength(1);
  const [token] = vault.tokens;
  expect([plain.notes(), await plain.file("secrets/vault_token")]).toEqual([[`start ${token} team`], token]);
  expect(vault.requests.at(-1).namespace).toBe("team");

  const shy = await rig.submit("shy", 'vault {\nrole = "own"\nenv = false\ndisable_file = true\npolicies = ["old"]\n}');
  await soon(shy.notes).toEqual(["start"]);
  expect(await shy.file("secrets/vault_token")).toBeUndefined();
  expect(await shy.said()).toMatch(/policies have no effect/);
  expect(
    vault.logins.map(({ role, claims }) => [role, claims.nomad_job_id, [claims.aud].flat(), claims.extra_claims.at]),
  ).toEqual([
    ["all", "plain", ["ours"], "plain"],
    ["own", "shy", ["ours"], "shy"],
  ]);

  const refused = await rig.submit("refused", 'vault { role = "unknown" }');
  await soon(refused.status).toBe("failed");
  expect(await refused.said()).toMatch(/cannot log in with the role "unknown".* could not be found/);
  await rig.stopAll();
  expect(existsSync(join(rig.dataDir, "client/secrets"))).toBe(false);
});

test("a token is renewed, and a lost one is replaced as change_mode says, unless it may expire", async () => {
  const vault = await startFakeVault({ tokenSeconds: 2 });
  const rig = await startSecretsRig(vault);
  const blocks = [
    "",
    'change_mode = "signal"\nchange_signal = "SIGHUP"',
    'change_mode = "noop"',
    "allow_token_expiration = true",
  ];
  const jobs = await Promise.all(blocks.map((block, index) => rig.submit(`j${index}`, `vault {\n${block}\n}`)));
  const [restarts, signals, stays, expires] = jobs;
  const tokens = () => Promise.all(jobs.map((job) => job.file("secrets/vault_token")));
  await soon(() => jobs.every((job) => job.notes().length === 1) && vault.count(RENEW) > 3).toBe(true);
  const first = await tokens();
  expect(vault.logins).toHaveLength(4);

  vault.tokens.clear();
  await soon(async () => (await tokens()).map((token, index) => token !== first[index])).toEqual([
    true,
    true,
    true,
    false,
  ]);
  await soon(restarts.notes).toEqual([`start ${first[0]}`, `start ${(await tokens())[0]}`]);
  await soon(signals.notes).toEqual([`start ${first[1]}`, "hup"]);
  expect([stays.notes().length, expires.notes().length]).toEqual([1, 1]);
});

test("a token near its longest life is replaced before it ends", async () => {
  const vault = await startFakeVault({ tokenSeconds: 3, grantsAtMost: 1 });
  const job = await (await startSecretsRig(vault)).submit("web", "vault {}");
  await soon(job.said).toMatch(/new Vault token acquired/);
});

test("a sealed Vault is named, holds up no other task, and costs a running task nothing", async () => {
  const vault = await startFakeVault({ tokenSeconds: 2 });
  const rig = await startSecretsRig(vault);
  const early = await rig.submit("early", "vault {}");
  await soon(early.notes).toHaveLength(1);
  vault.isSealed = true;
  const [late, other, dropped] = [
    await rig.submit("late", "vault {}"),
    await rig.submit("other", ""),
    await rig.submit("dropped", "vault {}"),
  ];
  for (const job of [early, late, dropped]) await soon(job.said).toMatch(/Vault at http.* is sealed/);
  await soon(other.status).toBe("running");
  await rig.call("job/dropped", "DELETE");
  await soon(dropped.status).toBe("complete");
  expect(await late.status()).toBe("pending");

  vault.isSealed = false;
  await soon(late.status).toBe("running");
  const renewals = vault.count(RENEW);
  await soon(() => vault.count(RENEW)).toBeGreaterThan(renewals + 1);
  expect([early.notes().length, vault.logins.length]).toEqual([1, 2]);
});

test("the next agent needs no Vault to take a task over, and renews the same token", async () => {
  const vault = await startFakeVault({ tokenSeconds: 2, data: { "kv/app": { key: "first value" } } });
  const rig = await startSecretsRig(vault);
  const job = await rig.submit(
    "web",
    `vault {}\n${secretBlock("a", "vault", "kv/app")}env { SHOWN = "\${secret.a.key}" }`,
  );
  await soon(job.notes).toHaveLength(1);
  await rig.restart(() => Object.assign(vault, { isSealed: true, data: {} }));
  await soon(job.said).toMatch(/is sealed/);
  vault.isSealed = false;
  const renewals = vault.count(RENEW);
  await soon(() => vault.count(RENEW)).toBeGreaterThan(renewals + 1);
  expect([job.notes().length, vault.logins.length]).toEqual([1, 1]);

  await rig.call(`client/allocation/${(await job.allocation()).ID}/restart`, "PUT", {});
  await soon(job.notes).toEqual(Array(2).fill(`start ${[...vault.tokens][0]} first value`));
});

test.each([
  [undefined, /needs Vault, and the agent's config does not enable it/],
  [{ address: "unix:///nonexistent/vault.sock" }, /needs Vault, and Vault at unix:.* does not answer/],
])("with the Vault %j, the job waits and says why", async (vault, reason) => {
  const rig = await startSecretsRig(vault);
  await rig.submit("web", "vault {}");
  await soon(async () => JSON.stringify(await rig.call("job/web/evaluations"))).toMatch(reason);
});

test("secret blocks wait for their values, and give them exactly", async () => {
  const odd = `a "b" #c $d \\e`;
  const vault = await startFakeVault({ data: { "secret/data/app": { odd, port: 5432 } } });
  const rig = await startSecretsRig(vault);
  const blocks =
    secretBlock("v", "vault", "secret/app", 'engine = "kv_v2"') + secretBlock("n", "nomad", "nomad/jobs/web");
  const shown = 'env {\nSHOWN = "${secret.v.port} ${secret.n.user}"\nODD = "${secret.v.odd}"\n}';
  const job = await rig.submit(
    "web",
    `vault { env = false }\n${blocks}${shown}`,
    'command = "/bin/sh"\nargs = ["-c", "printenv SHOWN ODD >secrets/env; exec sleep 300"]',
  );
  await soon(job.said).toMatch(/Missing: secret "n": there is no variable at nomad\/jobs\/web/);
  await rig.call("var/nomad/jobs/web", "PUT", { Items: { user: "ann" } });
  await soon(() => job.file("secrets/env")).toBe(`5432 ann\n${odd}\n`);

  const wrong = await rig.submit("wrong", `vault {}\n${secretBlock("v", "vault", "secret/app")}`);
  const denied = await rig.submit("denied", secretBlock("n", "nomad", "nomad/jobs/web"));
  for (const each of [wrong, denied]) await soon(each.status).toBe("failed");
  expect(await wrong.said()).toMatch(/cannot read the secret "v".*engine = "kv_v2"/);
  expect(await denied.said()).toMatch(/cannot read the secret "n".*nomad\/jobs\/denied/);
  await expect(rig.submit("plugin", secretBlock("p", "aws", "x"))).rejects.toThrow(/plugins are not supported/);
});
