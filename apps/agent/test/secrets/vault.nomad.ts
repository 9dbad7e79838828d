// nomad: 1.11.3
// timeout: 900
import assert from "node:assert/strict";
import { createPrivateKey, X509Certificate } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { cli, run, tempDir, vaultPath, waitFor } from "@cgwarden/vm/host";
import { ClientNode, jobFile } from "../cluster/client-node.ts";
import { Servers } from "../cluster/servers.ts";
import { type Program, startDevAgent, submit, until } from "../services/real-programs.ts";
import { startVault } from "./real-vault.ts";

type Api = Pick<Program, "api">;

const MANUAL = join(import.meta.dirname, "../../../../docs/secrets.md");

const vault = await startVault();
after(() => vault.process.stop());

const vaultBlock = (path: string, more = ""): string => `vault {
  enabled = true
  address = "${vault.address}"
  jwt_auth_backend_path = "${path}"
  default_identity { aud = ["vault.io"], ttl = "1h" }
  ${more}
}\n`;

const template = (data: string, destination = "local/out", more = ""): string =>
  `template {\ndata = ${JSON.stringify(data)}\ndestination = "${destination}"\nsplay = "0s"\n${more}\n}\n`;

function watch(agent: Api, address: string, job: string) {
  const allocation = async () => (await agent.api(`job/${job}/allocations`))[0];
  const state = async () => (await allocation()).TaskStates.work;
  return {
    state,
    said: async () =>
      (await state()).Events.map((event: { DisplayMessage: string }) => event.DisplayMessage).join("\n"),
    async file(path: string): Promise<string> {
      const response = await fetch(`${address}/v1/client/fs/cat/${(await allocation()).ID}?path=work/${path}`);
      if (!response.ok) throw new Error(`${path}: ${await response.text()}\n${JSON.stringify(await state())}`);
      return response.text();
    },
  };
}

/** A secret changes, then Vault is sealed and unsealed, with a restart of the agent between if there is one. */
async function followsVault(agent: Api, address: string, name: string, restart?: () => Promise<void>): Promise<void> {
  const put = (password: string): Promise<void> => vault.api(`secret/data/${name}`, { data: { password } });
  const submitJob = async (job: string) => {
    const task = `vault {}
      secret "first" {\nprovider = "vault"\npath = "secret/data/${name}"\nconfig { engine = "kv_v2" }\n}
      env { FIRST = "\${secret.first.password}" }
      ${template(`NOW={{ (secret "secret/${name}").Data.data.password }}`, "secrets/env", "env = true")}`;
    await submit(agent, jobFile(job, { task, script: 'echo "$FIRST $NOW" >>local/starts; exec sleep 900' }));
    return watch(agent, address, job);
  };
  await put("one");
  const early = await submitJob("early");
  await until(() => early.file("local/starts"), "one one\n");
  await put("two");
  await until(() => early.file("local/starts"), "one one\none two\n");

  await vault.seal();
  await restart?.();
  const late = await submitJob("late");
  await submit(agent, jobFile("other"));
  for (const job of [early, late]) await waitFor(async () => /Vault at \S+ is sealed/.test(await job.said()));
  await until(async () => (await watch(agent, address, "other").state()).State, "running");
  await vault.unseal();
  await until(() => late.file("local/starts"), "two two\n");
  await put("three");
  await until(() => early.file("local/starts"), "one one\none two\none three\n");
}

const FINDS_VAULT = `client { options = { "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul" } }\n`;
const QUICK = 'default_lease_duration = "1s"';

test("under the local agent, a changed secret reaches a task, and a sealed Vault loses nothing", async (t) => {
  const ours = await startDevAgent("ours", undefined, vaultBlock("local", QUICK) + FINDS_VAULT);
  t.after(() => ours.process.stop("SIGINT"));
  await vault.trust("local", `http://${ours.address}`, { token_period: "60s" });
  await followsVault(ours, `http://${ours.address}`, "local");

  // Vault's own word on renewals, and on a token's longest life.
  const short = { role_type: "jwt", bound_audiences: ["vault.io"], user_claim: "sub", token_ttl: 4, token_max_ttl: 9 };
  await vault.api("auth/local/role/short", short);
  await submit(
    ours,
    jobFile("short", { task: 'vault { role = "short" }', script: "echo $VAULT_TOKEN >>local/tokens; exec sleep 900" }),
  );
  const tokens = async () => (await watch(ours, `http://${ours.address}`, "short").file("local/tokens")).split("\n");
  const token = await waitFor(async () => (await tokens())[0]);
  await waitFor(async () => (await vault.api("auth/token/lookup", { token })).data.last_renewal_time);
  assert.notEqual(await waitFor(async () => (await tokens())[1]), token);
});

test("the manual's commands let a job read its own secrets, and no other's", async (t) => {
  const ours = await startDevAgent(
    "ours",
    undefined,
    `${FINDS_VAULT}vault { enabled = true, address = "${vault.address}" }`,
  );
  t.after(() => ours.process.stop("SIGINT"));
  const [, commands = ""] = /```sh\n(.*?)```/s.exec(readFileSync(MANUAL, "utf8")) ?? [];
  const PATH = `${dirname(vaultPath())}:${process.env.PATH}`;
  const env = { PATH, HOME: tempDir(), VAULT_ADDR: vault.address, VAULT_TOKEN: vault.rootToken };
  const { code, output } = await run(["/bin/sh", "-ec", commands.replace("127.0.0.1:4646", ours.address)], { env });
  assert.equal(code, 0, output);
  await vault.api("secret/data/web/db", { data: { password: "of web" } });
  const task = `vault {}\n${template('{{ (secret "secret/web/db").Data.data.password }}')}`;
  for (const name of ["web", "thief"]) await submit(ours, jobFile(name, { task }));
  await until(() => watch(ours, `http://${ours.address}`, "web").file("local/out"), "of web");
  await waitFor(async () => /403: permission denied/.test(await watch(ours, `http://${ours.address}`, "thief").said()));
});

test("under Nomad's servers too, a change and a seal are followed, across a kill of the agent", async (t) => {
  const servers = new Servers("1.11.3");
  const node = new ClientNode(servers, "node", { config: vaultBlock("servers", QUICK) });
  t.after(() => node.destroy().finally(() => servers.stop()));
  await servers.start({ config: vaultBlock("servers") });
  await vault.trust("servers", servers.address);
  await node.join();
  await followsVault(servers, servers.address, "servers", async () => {
    await node.process?.stop("SIGKILL");
    await node.join();
  });
  // Tasks that end take their secrets off the tmpfs.
  for (const job of ["early", "late"]) await servers.api(`job/${job}`, undefined, "DELETE");
  await waitFor(() => !existsSync(join(node.folder, "data/client/secrets")));
});

const TEXTS = [
  '{{ with secret "kv/app" }}{{ .Data.user }} {{ .Data.absent }} {{ .LeaseDuration }} {{ .Renewable }} {{ .LeaseID }} {{ .Warnings }} {{ .Auth }} {{ not .Auth }} {{ toJSON .WrapInfo }}{{ end }}',
  '{{ with secret "/kv/app/" }}{{ range $k, $v := .Data }}{{ $k }}={{ $v }};{{ end }}{{ .Data }}{{ .Data | toJSON }}{{ end }}',
  '{{ with secret "secret/app" }}{{ .Data.data.v }} {{ .Data.metadata.version }} {{ .Data.metadata }}{{ end }}',
  '{{ (secret "secret/data/app?version=1").Data.data.v }} {{ with secret "secret/app?version=2" }}{{ .Data.data | toJSONPretty }}{{ end }}',
  '{{ (secret "secret/metadata/app").Data.current_version }} {{ with secret "kv/app" }}{{ index .Data "with-dash" | base64Encode }}{{ end }}',
  '{{ secrets "secret/team" }} {{ secrets "secret/metadata/team/" }} {{ secrets "kv/team" }} {{ secrets "kv/none" }} {{ secrets "" }}',
  '{{ range secrets "kv/team/" }}{{ with secret (printf "kv/team/%s" .) }}{{ .Data.n }}{{ end }}{{ end }}',
  '{{ (secret "transit/hmac/key" " input = aGk=" "").Data.hmac }}',
  '{{ with secret "secret/written" "a=b=c" }}{{ .Data.destroyed }}{{ end }}',
  '{{ with secret "auth/token/create" "ttl=1h" }}{{ .Auth.Policies }} {{ .Auth.LeaseDuration }} {{ .Auth.Renewable }} {{ .Data }}{{ end }}',
  '{{ with secret "pki/issue/web" "common_name=a.test" }}{{ .Data.private_key_type }} {{ .Data.issuing_ca }}{{ end }}',
  '{{ with pkiCert "pki/issue/web" "common_name=a.test" }}{{ .CA }}{{ .CAChain }}{{ .Data.CA }}{{ len .Key }}{{ end }}',
];

test("we render what Nomad renders from the same Vault, and give the node the same attributes", async (t) => {
  const app = {
    user: "ann",
    "with-dash": "é<&>",
    port: 5432,
    ratio: 1500000.5,
    on: true,
    none: null,
    list: [1, "a"],
    map: { a: 0 },
  };
  await vault.api("kv/app", app);
  for (const v of ["first", "second"]) await vault.api("secret/data/app", { data: { v, n: 12345678901 } });
  for (const n of ["b", "a"])
    await Promise.all([vault.api(`kv/team/${n}`, { n }), vault.api(`secret/data/team/${n}/x`, { data: { n } })]);
  for (const type of ["pki", "transit"]) await vault.api(`sys/mounts/${type}`, { type });
  await vault.api("transit/keys/key", {});
  await vault.api("pki/root/generate/internal", { common_name: "root", key_type: "ec", ttl: "24h" });
  await vault.api("pki/roles/web", { allow_any_name: true, key_type: "ec", ttl: "1h" });
  const task = `vault {}
    secret "v1" {\nprovider = "vault"\npath = "kv/team/a"\n}
    secret "v2" {\nprovider = "vault"\npath = "secret/data/app"\nconfig { engine = "kv_v2" }\n}
    secret "own" {\nprovider = "nomad"\npath = "nomad/jobs/all"\n}
    env {\nSHOWN = "\${secret.v1.n} \${secret.v2.n} \${secret.own.item}"\nCOPY = "\${VAULT_TOKEN}"\n}
    ${TEXTS.map((text, index) => template(text, `local/${index}`)).join("")}
    ${template('{{ with pkiCert "pki/issue/web" "common_name=b.test" }}{{ .Cert }}{{ .Key }}{{ end }}', "local/pair")}`;
  const script =
    '[ "$COPY" = "$(cat secrets/vault_token)" ] || SHOWN=other; echo "$SHOWN" >local/shown; exec sleep 900';

  async function renderedBy(kind: "ours" | "Nomad"): Promise<object> {
    const agent = await startDevAgent(kind, undefined, vaultBlock(kind.toLowerCase()) + FINDS_VAULT);
    t.after(() => agent.process.stop("SIGINT"));
    await vault.trust(kind.toLowerCase(), `http://${agent.address}`);
    await agent.api("var/nomad/jobs/all", { Items: { item: "of a variable" } });
    await submit(agent, jobFile("all", { task, script }));
    const { file, state, said } = watch(agent, `http://${agent.address}`, "all");
    const hasSettled = async () => (await state()).State !== "pending";
    await waitFor(hasSettled, { timeoutMs: 20_000 }).catch(() => {});
    assert.equal((await state()).State, "running", `${kind}: ${await said()}`);
    await until(() => file("local/shown"), "a 12345678901 of a variable\n");
    const pair = await file("local/pair");
    assert.ok(new X509Certificate(pair).checkPrivateKey(createPrivateKey(pair)));
    const { Attributes } = await agent.api(`node/${(await agent.api("nodes"))[0].ID}`);
    const attributes = Object.entries(Attributes).filter(([name]) => /^vault\.|^plugins\.secrets\./.test(name));
    const texts = await Promise.all(TEXTS.map((_text, index) => file(`local/${index}`)));
    await agent.process.stop("SIGINT");
    return { texts, attributes: Object.fromEntries(attributes) };
  }
  assert.deepEqual(await renderedBy("ours"), await renderedBy("Nomad"));
});

test("under run, a task gets the caller's token, and with none the job is refused", async () => {
  await vault.api("kv/run", { word: "hello" });
  const task = `vault {}\n${template('{{ (secret "kv/run").Data.word }}')}`;
  const input = jobFile("once", { type: "batch", task, script: "cat local/out" });
  const runWith = (VAULT_TOKEN: string) =>
    run([cli, "run", "--no-cgroups", "-"], { input, env: { VAULT_ADDR: vault.address, VAULT_TOKEN } });
  const { code, output } = await runWith(vault.rootToken);
  assert.deepEqual([code, /hello/.test(output)], [0, true], output);
  assert.match((await runWith("")).output, /set VAULT_ADDR and VAULT_TOKEN/);
});
