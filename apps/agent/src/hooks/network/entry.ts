import { ownNetworkOf } from "../../model/networks.ts";
import { groupOf } from "../../model/placed-task.ts";
import type { HookEntry, SharedScope } from "../../ports/hook.ts";

export const network: HookEntry<SharedScope> = {
  name: "network",
  blocks: ["network.mode", "network.hostname", "network.host_network", "network.dns", "network.cni"],
  wanted({ allocation }) {
    const group = groupOf(allocation);
    return Boolean(ownNetworkOf(group) || group.Networks?.[0]?.DNS);
  },
  async load(context) {
    const { loadNetworkHook } = await import("./hook.ts");
    return loadNetworkHook(context);
  },
};
