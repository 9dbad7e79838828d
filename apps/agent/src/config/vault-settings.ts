import type { Data } from "@cgwarden/hcl";
import { quote } from "@cgwarden/hcl/internal";
import { over } from "./over.ts";
import * as read from "./readers.ts";

/** The agent's `vault` block, over what Vault's own environment variables say. */
export interface VaultConfig {
  /** Vault is never contacted without it. */
  readonly enabled: boolean;
  /** For `run`, which no Vault trusts to sign: its tasks get the token of whoever runs it. */
  readonly callerToken?: string;
  /** A URL. See `vaultAddress`. */
  readonly address?: string;
  readonly namespace?: string;
  readonly jwtAuthBackendPath: string;
  /** For a task that names none. */
  readonly role?: string;
  readonly caFile?: string;
  readonly caPath?: string;
  readonly certFile?: string;
  readonly keyFile?: string;
  readonly tlsServerName?: string;
  readonly tlsSkipVerify: boolean;
  /** Ours, by consul-template's name: how long a secret with no lease counts as fresh. */
  readonly defaultLeaseMs: number;
  /** For a task with no `vault_default` identity, where this agent signs. Servers have their own setting. */
  readonly defaultIdentity: DefaultIdentity;
}

export interface DefaultIdentity {
  readonly audience: readonly string[];
  readonly ttlMs: number;
  readonly extraClaims?: Readonly<Record<string, string>>;
}

export const defaultVaultConfig: VaultConfig = {
  enabled: false,
  jwtAuthBackendPath: "jwt-nomad",
  tlsSkipVerify: false,
  defaultLeaseMs: 300_000,
  defaultIdentity: { audience: ["vault.io"], ttlMs: 3_600_000 },
};

/** The variable counts even for settings that were made without it, so that whoever sets it can rely on it. */
export function vaultAddress({ address }: VaultConfig): string {
  return address ?? (process.env.VAULT_ADDR || "https://vault.service.consul:8200");
}

function leaseDuration(data: Data): number {
  const ms = read.milliseconds(data);
  if (ms >= 1000) return ms;
  throw new read.BadSetting(`must be at least "1s", not ${quote(read.text(data))}.`);
}

export const VAULT_READERS = {
  "vault.enabled": read.bool,
  "vault.address": read.hostAndPort,
  "vault.namespace": read.text,
  "vault.jwt_auth_backend_path": read.text,
  "vault.create_from_role": read.text,
  "vault.ca_file": read.path,
  "vault.ca_path": read.path,
  "vault.cert_file": read.path,
  "vault.key_file": read.path,
  "vault.tls_server_name": read.text,
  "vault.tls_skip_verify": read.bool,
  "vault.default_lease_duration": leaseDuration,
  "vault.default_identity.aud": read.listOf(read.text),
  "vault.default_identity.ttl": read.milliseconds,
  "vault.default_identity.extra_claims": read.textMap,
} as const;

/** They are for servers. A task that wants to see its identity for Vault says so in an `identity` block. */
export const VAULT_IGNORED: readonly string[] = `allow_unauthenticated task_token_ttl token
  default_identity.env default_identity.file default_identity.filepath`
  .split(/\s+/)
  .map((name) => `vault.${name}`);

type VaultSettings = { [P in keyof typeof VAULT_READERS]?: ReturnType<(typeof VAULT_READERS)[P]> };

export function buildVault(
  settings: VaultSettings,
  env: Readonly<Record<string, string | undefined>> = {},
): VaultConfig {
  const variable = (name: string): string | undefined => env[`VAULT_${name}`] || undefined;
  return over(defaultVaultConfig, {
    enabled: settings["vault.enabled"],
    address: settings["vault.address"] || variable("ADDR"),
    namespace: settings["vault.namespace"] || variable("NAMESPACE"),
    jwtAuthBackendPath: settings["vault.jwt_auth_backend_path"]?.replace(/^\/+|\/+$/g, "") || undefined,
    role: settings["vault.create_from_role"] || undefined,
    caFile: settings["vault.ca_file"] || variable("CACERT"),
    caPath: settings["vault.ca_path"] || variable("CAPATH"),
    certFile: settings["vault.cert_file"] || variable("CLIENT_CERT"),
    keyFile: settings["vault.key_file"] || variable("CLIENT_KEY"),
    tlsServerName: settings["vault.tls_server_name"] || variable("TLS_SERVER_NAME"),
    tlsSkipVerify: settings["vault.tls_skip_verify"] ?? /^(true|t|1)$/i.test(variable("SKIP_VERIFY") ?? ""),
    defaultLeaseMs: settings["vault.default_lease_duration"],
    defaultIdentity: over(defaultVaultConfig.defaultIdentity, {
      audience: settings["vault.default_identity.aud"],
      ttlMs: settings["vault.default_identity.ttl"] || undefined,
      extraClaims: settings["vault.default_identity.extra_claims"],
    }),
  });
}
