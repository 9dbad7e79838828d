import type { AgentConfig } from "../config/agent-config.ts";

const WAYS_OUT =
  "Start a Consul agent (consul.address says where), or have this agent's own catalogue serve the job: " +
  'with provider = "nomad" in its services, or with consul { use_local_catalog = true } in the agent\'s config';

/** Why the services of `provider` cannot be registered on this node. */
export function providerProblem(
  provider: string,
  config: AgentConfig,
  consulProblem: string | undefined,
): string | undefined {
  if (provider !== "consul")
    return config.client.nomadServiceDiscovery
      ? undefined
      : "its services need client.nomad_service_discovery, which is off";
  if (config.consul.useLocalCatalog || consulProblem === undefined) return undefined;
  return `its services need Consul, and ${consulProblem}. ${WAYS_OUT}`;
}
