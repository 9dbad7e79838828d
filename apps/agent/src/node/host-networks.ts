import { BlockList, isIPv6 } from "node:net";
import { type NetworkInterfaceInfo, networkInterfaces } from "node:os";
import type { HostNetworkConfig } from "../config/network-settings.ts";
import { DEFAULT_NETWORK, type HostNetwork } from "../model/networks.ts";
import type { NodeIdentity } from "../model/node.ts";

type Interfaces = NodeJS.Dict<Pick<NetworkInterfaceInfo, "address">[]>;

/** Each `host_network` that fits an address of the host, then the default one. */
export function findHostNetworks(
  configured: Readonly<Record<string, HostNetworkConfig>>,
  usual: Pick<HostNetwork, "address" | "device">,
  node: NodeIdentity,
  interfaces?: Interfaces,
): HostNetwork[] {
  const found = Object.entries(configured).flatMap(([name, network]) => {
    const place = firstAddress(network, interfaces ?? networkInterfaces());
    return place ? [{ name, ...place, reservedPorts: network.reservedPorts }] : [];
  });
  if (!found.some(({ name }) => name === DEFAULT_NETWORK))
    found.push({ name: DEFAULT_NETWORK, address: usual.address, device: usual.device, reservedPorts: [] });
  return found.map((network) => ({ ...network, references: referencesTo(network.name, node) }));
}

/** IPv4 comes first, and a link-local address last. */
function firstAddress(
  { subnets, device: wanted }: HostNetworkConfig,
  interfaces: Interfaces,
): Pick<HostNetwork, "address" | "device"> | undefined {
  const familyOf = (address: string): "ipv4" | "ipv6" => (isIPv6(address) ? "ipv6" : "ipv4");
  const range = new BlockList();
  for (const [address = "", bits] of subnets.map((text) => text.split("/")))
    range.addSubnet(address, Number(bits), familyOf(address));
  const rank = (address: string): number => (/^(169\.254\.|fe80:)/.test(address) ? 2 : isIPv6(address) ? 1 : 0);
  return Object.entries(interfaces)
    .flatMap(([device, addresses = []]) => addresses.map(({ address }) => ({ address, device })))
    .filter(({ device }) => wanted === undefined || device === wanted)
    .filter(({ address }) => subnets.length === 0 || range.check(address, familyOf(address)))
    .sort((one, other) => rank(one.address) - rank(other.address))[0];
}

function referencesTo(name: string, node: NodeIdentity): string[] {
  const named = (prefix: string, values: Readonly<Record<string, string>>): string[] =>
    Object.keys(values).flatMap((key) => (values[key] === name ? [`\${${prefix}.${key}}`] : []));
  const own = { datacenter: node.Datacenter, class: node.NodeClass, pool: node.NodePool, "unique.name": node.Name };
  return [...named("meta", node.Meta), ...named("attr", node.Attributes), ...named("node", own)];
}
