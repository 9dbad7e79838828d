import type { ConsulClient } from "./client.ts";

interface Self {
  readonly Config?: Readonly<Record<string, string | boolean | undefined>>;
  readonly DebugConfig?: { readonly DNSPort?: number; readonly DNSAddrs?: readonly string[] | null };
  readonly Member?: { readonly Tags?: { readonly segment?: string } };
}

/**
 * The node's attributes, by Nomad's names. `consul.grpc` is left out and `consul.connect` is false, so that servers
 * take Connect's jobs elsewhere. `ownAddress` stands for a DNS server that listens on every address.
 */
export async function readConsulAttributes(
  client: ConsulClient,
  ownAddress: string,
  signal?: AbortSignal,
): Promise<Record<string, string>> {
  const { value } = await client.call<Self | undefined>("GET", "agent/self", { purpose: "use Consul", signal });
  const { Config = {}, DebugConfig, Member } = value ?? {};
  if (!Config.Version) throw new Error(`cannot use Consul: what answers at ${client.address} is no Consul agent`);
  const isEnterprise = `${Config.Version}`.includes("+ent") || Config.VersionMetadata === "ent";
  const dnsHost = (DebugConfig?.DNSAddrs ?? [])
    .map((address) => address.replace(/^\w+:\/\/\[?|\]?:\d+$/g, ""))
    .find((host) => !/^127\.|^::1$/.test(host));
  const attributes = {
    "consul.version": Config.Version,
    "consul.revision": Config.Revision,
    "consul.server": Config.Server,
    "consul.datacenter": Config.Datacenter,
    "consul.segment": Member?.Tags?.segment,
    "consul.sku": isEnterprise ? "ent" : "oss",
    "consul.ft.namespaces": isEnterprise,
    "consul.partition": isEnterprise ? (Config.Partition ?? "default") : undefined,
    "consul.connect": false,
    "consul.dns.port": DebugConfig?.DNSPort,
    "unique.consul.name": Config.NodeName,
    "unique.consul.dns.addr": dnsHost === "0.0.0.0" || dnsHost === "::" ? ownAddress : dnsHost,
  };
  const known = Object.entries(attributes).filter(([, found]) => found !== undefined && found !== "");
  return Object.fromEntries(known.map(([name, found]) => [name, `${found}`]));
}
