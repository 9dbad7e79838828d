import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { UserError } from "../../../model/errors.ts";
import {
  type DnsSettings,
  HOSTS,
  LOOPBACK_HOSTS,
  ownHostsLines,
  RESOLV_CONF,
  setsDns,
  withDns,
} from "../../../model/name-files.ts";
import type { RunSpec } from "../../../ports/driver.ts";
import type { AddedMount, SharedNetwork } from "../../../ports/hook.ts";
import { hostResolvConf } from "../../../util/host-resolver.ts";
import type { ContainerConfig } from "../config/container-config.ts";

type Run = RunSpec<ContainerConfig>;

/** The group's namespace, unless the task has a `network_mode` of its own. */
export function joinedNetwork({ network, config }: Run): SharedNetwork | undefined {
  return config.host.NetworkMode ? undefined : network;
}

/** By default it looks like the one that an engine would give. */
export function hostnameOf({ network, placed }: Run): string {
  return network?.hostname ?? placed.allocation.ID.replaceAll("-", "").slice(0, 12);
}

/** Throws for the keys that describe a network of the container's own. */
export function requireJoinable({ config: { container, endpoint, portMap } }: Run): void {
  const asked = Object.entries({
    hostname: container.Hostname,
    port_map: Object.keys(portMap).length,
    network_aliases: endpoint.Aliases?.length,
    "an IP address": endpoint.IPAMConfig,
    "a MAC address": endpoint.MacAddress,
  }).flatMap(([name, value]) => (value ? [name] : []));
  if (asked.length === 0) return;
  const wayOut = `The group's network block has "hostname", and "to" for a port`;
  throw new UserError(`a container in its group's network cannot set ${asked.join(" or ")}. ${wayOut}`);
}

/**
 * What the hooks have added. An engine takes no DNS settings or hosts for a container in another's network, so those
 * go into files, which `keep` stores.
 */
export function addedMounts(run: Run, keep: (name: "hosts" | "resolv.conf", text: string) => string): AddedMount[] {
  const { host } = run.config;
  const network = joinedNetwork(run);
  const mounts = new Map((run.mounts ?? []).map((mount) => [mount.target, mount]));
  const dns = { Servers: host.Dns, Searches: host.DnsSearch, Options: host.DnsOptions } as DnsSettings;
  const ofGroup = mounts.get(RESOLV_CONF);
  if (setsDns(dns) && (network || ofGroup)) {
    const text = withDns(ofGroup ? readFileSync(ofGroup.source, "utf8") : hostResolvConf(), dns);
    mounts.set(RESOLV_CONF, { source: keep("resolv.conf", text), target: RESOLV_CONF, readOnly: true });
  }
  if (network) {
    const own = ownHostsLines(hostnameOf(run), network.address, network.addressV6);
    const extra = ((host.ExtraHosts ?? []) as readonly string[]).map(hostsLine).join("");
    mounts.set(HOSTS, { source: keep("hosts", LOOPBACK_HOSTS + own + extra), target: HOSTS, readOnly: false });
  } else if (run.network) mounts.delete(HOSTS);
  return [...mounts.values()];
}

function hostsLine(entry: string): string {
  const [, name, address = ""] = /^([^\s:=]+)[:=](.*)$/.exec(entry) ?? [];
  if (isIP(address)) return `${address} ${name}\n`;
  throw new UserError(`in a group's network, extra_hosts takes "name:IP address", not ${JSON.stringify(entry)}`);
}
