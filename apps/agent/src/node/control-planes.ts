import type { AgentConfig } from "../config/agent-config.ts";
import type { OpenControlPlane } from "../ports/control-plane.ts";

export function joinsServers({ client }: AgentConfig): boolean {
  return client.servers.length > 0 || client.expectsServers === "from Consul";
}

/** The one that the settings ask for. Each is imported only if it is used, which keeps the other out of memory. */
export const openConfigured: OpenControlPlane = async (context) =>
  joinsServers(context.config)
    ? (await import("../control/cluster/control-plane.ts")).openCluster(context)
    : (await import("../control/local/control-plane.ts")).openLocal(context);
