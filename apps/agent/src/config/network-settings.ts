import { isIP } from "node:net";
import type { Data } from "@cgwarden/hcl";
import { quote } from "@cgwarden/hcl/internal";
import { over } from "./over.ts";
import * as read from "./readers.ts";

/** The `client` block's settings for networks. */
export interface NetworkConfig {
  /** The folders with CNI plugins. Absent for those of `CNI_PATH`, else the usual ones. */
  readonly cniPath?: readonly string[];
  readonly cniConfigDir: string;
  /** Ours: how long one call of a plugin may take. */
  readonly cniTimeoutMs: number;
  readonly bridgeName: string;
  readonly bridgeSubnet: string;
  readonly bridgeSubnetV6?: string;
  readonly hairpinMode: boolean;
  /** With no `hostNetworks`, a mapped port answers on every address of the host. */
  readonly bindWildcard: boolean;
  readonly hostNetworks: Readonly<Record<string, HostNetworkConfig>>;
}

/** It has the host's addresses that meet both conditions. */
export interface HostNetworkConfig {
  /** None stands for any. */
  readonly subnets: readonly string[];
  readonly device?: string | undefined;
  readonly reservedPorts: readonly number[];
}

export const defaultNetworkConfig: NetworkConfig = {
  cniConfigDir: "/opt/cni/config",
  cniTimeoutMs: 60_000,
  bridgeName: "nomad",
  bridgeSubnet: "172.26.64.0/20",
  hairpinMode: false,
  bindWildcard: true,
  hostNetworks: {},
};

export const NETWORK_READERS = {
  "client.cni_path": read.text,
  "client.cni_config_dir": read.path,
  "client.cni_timeout": read.milliseconds,
  "client.bridge_network_name": interfaceName,
  "client.bridge_network_subnet": (data: Data): string => read.text(data) && subnet(read.text(data), [4]),
  "client.bridge_network_subnet_ipv6": (data: Data): string => read.text(data) && subnet(read.text(data), [6]),
  "client.bridge_network_hairpin_mode": read.bool,
  "client.bind_wildcard_default_host_network": read.bool,
  "client.host_network": hostNetworks,
} as const;

type NetworkSettings = { [P in keyof typeof NETWORK_READERS]?: ReturnType<(typeof NETWORK_READERS)[P]> };

export function buildNetwork(settings: NetworkSettings): NetworkConfig {
  return over(defaultNetworkConfig, {
    cniPath: settings["client.cni_path"]?.split(":").filter(Boolean),
    cniConfigDir: settings["client.cni_config_dir"],
    cniTimeoutMs: settings["client.cni_timeout"],
    bridgeName: settings["client.bridge_network_name"],
    bridgeSubnet: settings["client.bridge_network_subnet"],
    bridgeSubnetV6: settings["client.bridge_network_subnet_ipv6"],
    hairpinMode: settings["client.bridge_network_hairpin_mode"],
    bindWildcard: settings["client.bind_wildcard_default_host_network"],
    hostNetworks: settings["client.host_network"],
  });
}

function interfaceName(data: Data): string {
  if (/^[\w.-]{0,15}$/.test(read.text(data))) return read.text(data);
  throw new read.BadSetting(`must be an interface's name of up to 15 characters, not ${quote(read.text(data))}.`);
}

function subnet(written: string, families: readonly number[]): string {
  const [, address = "", bits] = /^(.*)\/(\d{1,3})$/.exec(written.trim()) ?? [];
  const family = isIP(address);
  if (families.includes(family) && Number(bits) <= (family === 4 ? 32 : 128)) return written.trim();
  const example = families.includes(4) ? "10.1.0.0/16" : "fd00:1::/64";
  throw new read.BadSetting(`takes a subnet such as "${example}", not ${quote(written)}.`);
}

function hostNetworks(data: Data): Record<string, HostNetworkConfig> {
  return read.namedBlocks(data, 'host_network "public"', ["cidr", "interface", "reserved_ports"], (field) => {
    const cidr = read.text(field("cidr"));
    return {
      subnets: cidr ? cidr.split(",").map((text) => subnet(text, [4, 6])) : [],
      device: read.text(field("interface")) || undefined,
      reservedPorts: read.portList(field("reserved_ports")),
    };
  });
}
