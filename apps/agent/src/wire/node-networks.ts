import { isIPv6 } from "node:net";
import type { LocalNode } from "../model/local-node.ts";
import { DEFAULT_NETWORK } from "../model/networks.ts";

/** Servers place nothing on a network without bandwidth, though they no longer count it. */
const NOMINAL_MBITS = 1000;

const cidrOf = (address: string): string => `${address}/${isIPv6(address) ? 128 : 32}`;

/** The parts of `NodeResources` by which servers choose a node for a network mode, and an address for a port. */
export function networkResources({ resources, networkModes }: LocalNode): object {
  const { device, address } = resources;
  const { hostNetworks = [{ name: DEFAULT_NETWORK, address, device, reservedPorts: [] }] } = resources;
  const modes = (networkModes?.available ?? []).filter((Mode) => Mode !== "none").map((Mode) => ({ Mode }));
  const ofHost = hostNetworks.map(({ name: Alias, address: Address, device: Device, reservedPorts }) => ({
    ...{ Mode: "host", Device, Speed: NOMINAL_MBITS },
    Addresses: [{ Family: isIPv6(Address) ? "ipv6" : "ipv4", Alias, Address, ReservedPorts: reservedPorts.join(",") }],
  }));
  return {
    Networks: [{ Mode: "host", Device: device, IP: address, CIDR: cidrOf(address), MBits: NOMINAL_MBITS }, ...modes],
    NodeNetworks: [...ofHost, ...modes],
  };
}

/** What `node status -verbose` lists. */
export function hostNetworksOf({ resources: { hostNetworks = [] } }: LocalNode): object {
  const named = hostNetworks.filter(({ name }) => name !== DEFAULT_NETWORK);
  return Object.fromEntries(
    named.map(({ name, address, device, reservedPorts }) => [
      name,
      { Name: name, CIDR: cidrOf(address), Interface: device, ReservedPorts: reservedPorts.join(",") },
    ]),
  );
}
