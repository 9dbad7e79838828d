import type { VaultConfig } from "../../config/vault-settings.ts";
import { VaultClient } from "./client.ts";

type SealStatus = Partial<Record<"version" | "cluster_id" | "cluster_name", string>>;

/** The node's attributes, by Nomad's names. A sealed Vault answers too, though without its cluster's name. */
export async function readVaultAttributes(config: VaultConfig, signal: AbortSignal): Promise<Record<string, string>> {
  // Only the root namespace has this route.
  const client = new VaultClient({ ...config, namespace: "" });
  const { reply } = await client.call<SealStatus>("GET", "sys/seal-status", { purpose: "use Vault", signal });
  if (!reply?.version) throw new Error(`cannot use Vault: what answers at ${client.address} is no Vault`);
  return {
    "vault.accessible": "true",
    "vault.version": `${reply.version}`.replace(/^Vault /, ""),
    ...(reply.cluster_id && { "vault.cluster_id": reply.cluster_id }),
    ...(reply.cluster_name && { "vault.cluster_name": reply.cluster_name }),
  };
}
