import type { AgentConfig } from "../config/agent-config.ts";

const WAYS_OUT =
  "Start a Consul agent (consul.address says where), or have this agent's own catalogue serve the job: " +
  'with provider = "nomad" in its services, or with consul { use_local_catalog = true } in the agent\'s config';

const VAULT_WAYS_OUT =
  'Start Vault, and name it in the agent\'s config: vault { enabled = true, address = "https://..." }';

/** Why `provider`, which is `vault` or one of services, cannot be used on this node. */
export function providerProblem(
  provider: string,
  config: AgentConfig,
  consulProblem: string | undefined,
  vaultProblem: string | undefined,
): string | undefined {
  if (provider === "vault")
    return vaultProblem && `its vault block needs Vault, and ${vaultProblem}. ${VAULT_WAYS_OUT}`;
  if (provider !== "consul")
    return config.client.nomadServiceDiscovery
      ? undefined
      : "its services need client.nomad_service_discovery, which is off";
  if (config.consul.useLocalCatalog || consulProblem === undefined) return undefined;
  return `its services need Consul, and ${consulProblem}. ${WAYS_OUT}`;
}
