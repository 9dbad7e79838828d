import type { NetworkResource, Port, TaskGroup } from "@cgwarden/jobspec";
import type { LocalNode, NodeResources } from "./local-node.ts";

/** An address of the host that ports are given out on. */
export interface HostNetwork {
  readonly name: string;
  /** What else a job may call it: each `${meta.key}` or other reference whose value is its name. */
  readonly references: readonly string[];
  readonly address: string;
  readonly device: string;
  readonly reservedPorts: readonly number[];
}

export const DEFAULT_NETWORK = "default";

/** The group's network, if it is a namespace of its own. */
export function ownNetworkOf({ Networks }: Pick<TaskGroup, "Networks">): NetworkResource | undefined {
  const [network] = Networks ?? [];
  return network?.Mode && network.Mode !== "host" ? network : undefined;
}

export function hostNetworkOf({ HostNetwork }: Port, { hostNetworks }: NodeResources): HostNetwork | undefined {
  const asked = HostNetwork || DEFAULT_NETWORK;
  return hostNetworks?.find(({ name, references }) => name === asked || references.includes(asked));
}

export function portsOf(group: TaskGroup, kind: "ReservedPorts" | "DynamicPorts"): Port[] {
  const networks = [...(group.Networks ?? []), ...group.Tasks.flatMap((task) => task.Resources.Networks ?? [])];
  return networks.flatMap((network) => network[kind] ?? []);
}

/** Why the node cannot give `group` its network, if it cannot. `constraint` is in Nomad's words. */
export function findMissingNetwork(
  group: TaskGroup,
  { resources, networkModes }: LocalNode,
): { constraint: string; reason: string } | undefined {
  const mode = ownNetworkOf(group)?.Mode;
  if (mode !== undefined && networkModes && !networkModes.available.includes(mode)) {
    const why = networkModes.problems[mode] ?? networkModes.otherwise;
    return { constraint: "missing network", reason: `the network mode "${mode}" is unavailable: ${why}` };
  }
  const port = [...portsOf(group, "ReservedPorts"), ...portsOf(group, "DynamicPorts")].find(
    (each) => (each.HostNetwork || DEFAULT_NETWORK) !== DEFAULT_NETWORK && !hostNetworkOf(each, resources),
  );
  if (!port) return undefined;
  const constraint = `missing host network "${port.HostNetwork}" for port "${port.Label}"`;
  return {
    constraint,
    reason: `${constraint}; the agent needs a host_network block of that name that fits an address`,
  };
}
