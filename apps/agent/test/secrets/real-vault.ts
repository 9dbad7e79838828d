import assert from "node:assert/strict";
import { freePorts, type Running, start, tempDir, vaultPath, waitFor } from "@cgwarden/vm/host";

export interface RealVault {
  readonly address: string;
  readonly rootToken: string;
  readonly process: Running;
  // biome-ignore lint/suspicious/noExplicitAny: its JSON
  api(path: string, body?: object, method?: string): Promise<any>;
  /** Makes an auth method, whose default role takes the identities that the agent at `signer` publishes keys for. */
  trust(path: string, signer: string, role?: object): Promise<void>;
  seal(): Promise<void>;
  unseal(): Promise<void>;
}

const POLICY = ["secret/*", "kv/*", "pki/*", "transit/*", "auth/token/create"]
  .map((path) => `path "${path}" { capabilities = ["create", "read", "update", "list"] }`)
  .join("\n");

/** In dev mode on loopback, with a home of its own, and with version 1 of the key/value engine at `kv`. */
export async function startVault(): Promise<RealVault> {
  const [port] = await freePorts(1);
  const [address, rootToken] = [`http://127.0.0.1:${port}`, "root-of-the-test"];
  const flags = ["-dev", "-dev-no-store-token", `-dev-root-token-id=${rootToken}`, "-log-level=warn"];
  const env = { HOME: tempDir() };
  const process = start([vaultPath(), "server", ...flags, `-dev-listen-address=127.0.0.1:${port}`], { env });
  const api: RealVault["api"] = async (path, body, method = body ? "PUT" : "GET") => {
    const headers = { "X-Vault-Token": rootToken };
    const response = await fetch(`${address}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path}: ${response.status} ${text}`);
    return text === "" ? undefined : JSON.parse(text);
  };
  const key = await waitFor(() => /Unseal Key: (\S+)/.exec(process.output())?.[1]).catch(async (error) =>
    assert.fail(`${error}\n${(await process.stop()).output}`),
  );
  await api("sys/mounts/kv", { type: "kv" });
  await api("sys/policies/acl/wide", { policy: POLICY });
  return {
    ...{ address, rootToken, process, api },
    async trust(path, signer, role = {}) {
      await api(`sys/auth/${path}`, { type: "jwt" });
      const jwks_url = `${signer}/.well-known/jwks.json`;
      await waitFor(async () => (await api(`auth/${path}/config`, { jwks_url, default_role: "tasks" })) ?? true);
      await api(`auth/${path}/role/tasks`, {
        ...{ role_type: "jwt", bound_audiences: ["vault.io"], user_claim: "nomad_job_id" },
        ...{ token_policies: ["wide"], token_period: "30m", ...role },
      });
    },
    seal: () => api("sys/seal", {}),
    unseal: () => api("sys/unseal", { key }),
  };
}
