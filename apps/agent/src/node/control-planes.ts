import type { OpenControlPlane } from "../ports/control-plane.ts";

/** The one that the settings ask for. Each is imported only if it is used, which keeps the other out of memory. */
export const openConfigured: OpenControlPlane = async (context) =>
  context.config.client.servers.length > 0
    ? (await import("../control/cluster/control-plane.ts")).openCluster(context)
    : (await import("../control/local/control-plane.ts")).openLocal(context);
