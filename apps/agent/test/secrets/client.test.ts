import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "@cgwarden/vm/host";
import { expect, test } from "vitest";
import { loadAgentConfig } from "../../src/config/load.ts";
import { defaultVaultConfig } from "../../src/config/vault-settings.ts";
import { VaultClient } from "../../src/external/vault/client.ts";
import { exactData } from "../../src/external/vault/exact-data.ts";
import { fetchSecret } from "../../src/external/vault/secrets.ts";
import { refreshDelayMs } from "../../src/hooks/vault/lease.ts";
import { serve } from "../services/support.ts";
import { issue } from "../support/certificates.ts";
import { startFakeVault } from "./fake-vault.ts";

const { signal } = new AbortController();
const clientOf = ({ address }, more = {}) => new VaultClient({ ...defaultVaultConfig, address, ...more });
const status = (client) => client.call("GET", "sys/seal-status", { purpose: "ask", signal });

test.each([
  ["read", "secret/app", "secret/data/app"],
  ["read", "secret/data/app", "secret/data/app"],
  ["read", "secret/metadata/app", "secret/metadata/app"],
  ["read", "secret/database", "secret/data/database"],
  ["read", "kv/a b#c%", "kv/a b#c%"],
  ["read", "denied/app", "denied/app"],
  ["write", "secret/app", "secret/data/app"],
  ["list", "secret", "secret/metadata/"],
  ["list", "secret/metadata/team", "secret/metadata/team/"],
])("a %s of %s goes to %s", async (kind, path, target) => {
  const vault = await startFakeVault({ tokens: new Set(["t"]), data: { [target]: { found: "yes" } } });
  const query = { kind, path, data: kind === "write" ? { a: "b" } : undefined };
  expect((await fetchSecret(clientOf(vault), query, { token: "t", signal })).text).toContain("yes");
  expect(vault.requests.at(-1).body).toEqual(kind === "write" ? { data: { a: "b" } } : {});
});

test("TLS is verified by a file or a folder, a standby's redirect is followed, and never to plain http", async () => {
  const authority = issue("ca");
  const own = issue("vault", authority);
  const [secure, plain] = [await startFakeVault({}, own), await startFakeVault()];
  const caPath = tempDir({ "ca.pem": authority.cert });
  await expect(status(clientOf(secure))).rejects.toThrow(/does not answer .*certificate/);
  for (const trust of [{ caPath }, { caFile: join(caPath, "ca.pem") }, { tlsSkipVerify: true }])
    expect((await status(clientOf(secure, trust))).reply.version).toBe("1.21.4");
  const standbyOf = async ({ address }) => {
    const { port } = await serve(
      (request, reply) => reply.writeHead(307, { location: address + request.url }).end(),
      own,
    );
    return clientOf({ address: `https://127.0.0.1:${port}` }, { caPath });
  };
  expect((await status(await standbyOf(secure))).reply.version).toBe("1.21.4");
  await expect(status(await standbyOf(plain))).rejects.toThrow(/redirects from https to http/);
  expect(plain.requests).toEqual([]);
});

test.each([200, 404, 500])("a reply of status %i is not quoted in the error", async (code) => {
  const { port } = await serve((_request, reply) => reply.writeHead(code).end('{"data":{"password":"hunter2"'));
  const error = await status(clientOf({ address: `http://127.0.0.1:${port}` })).catch((error) => error);
  expect([error.status, `${error.message} ${error.cause}`.includes("hunter2")]).toEqual([code, false]);
});

test("numbers keep their digits, and digits in strings are left alone", () => {
  const data = exactData({ text: String.raw`{"n":1,"data":{"id":12345678901234567891,"s":"7 \"8\\","f":[-1.50e3]}}` });
  expect(data).toEqual({ id: { digits: "12345678901234567891" }, s: '7 "8\\', f: [{ digits: "-1.50e3" }] });
});

test.each([
  ["no lease", { data: {} }, true, 300],
  ["a ttl in the key/value engine", { lease_duration: 60 }, true, 60],
  ["that engine's 32 days", { lease_duration: 2_764_800 }, true, 300],
  ["a lease that cannot be renewed", { lease_id: "a", lease_duration: 7200 }, false, 7200],
  ["a certificate", { data: { certificate: "x", expiration: 1900 } }, false, 900],
])("a secret with %s is read again before its end", (_what, reply, isStatic, seconds) => {
  const share = refreshDelayMs({ reply, isStatic }, 1_000_000, 300_000) / 1000 / seconds;
  expect(Math.abs(share - 0.9)).toBeLessThan(0.051);
});

test("the vault block wins over Vault's variables, other clusters are left out, and a bad address is refused", () => {
  const path = join(tempDir(), "agent.hcl");
  const load = (text) => {
    writeFileSync(path, text);
    const env = { VAULT_ADDR: "unix:///nonexistent/env.sock", VAULT_NAMESPACE: "team", VAULT_SKIP_VERIFY: "1" };
    return loadAgentConfig([path], { env });
  };
  expect(load("").config.vault).toMatchObject({ enabled: false, address: "unix:///nonexistent/env.sock" });
  const { config, warnings } =
    load(`vault { enabled = "true", address = "unix:///nonexistent/a", tls_skip_verify = false }
    vault { name = "other", address = "unix:///nonexistent/b" }`);
  expect(config.vault).toMatchObject({
    enabled: true,
    address: "unix:///nonexistent/a",
    namespace: "team",
    tlsSkipVerify: false,
  });
  expect(warnings).toEqual([expect.stringMatching(/vault "other" has no effect/)]);
  expect(() => load('vault { enabled = true, address = "vault:8200" }')).toThrow(/vault.address must be a URL/);
});
