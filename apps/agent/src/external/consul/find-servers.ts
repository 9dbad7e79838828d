import { isIPv6 } from "node:net";
import type { ConsulConfig } from "../../config/consul-settings.ts";
import { ConsulClient } from "./client.ts";

interface Listed {
  readonly Address: string;
  readonly ServiceAddress?: string;
  readonly ServicePort: number;
}

const DATACENTERS_ASKED = 9;

/** The RPC addresses that Nomad's servers advertise, from the nearest of Consul's datacenters that has any. */
export async function findServers(config: ConsulConfig, signal: AbortSignal): Promise<string[]> {
  const client = new ConsulClient(config);
  const request = { purpose: "look for Nomad's servers", signal };
  const { value: datacenters } = await client.call<string[]>("GET", "catalog/datacenters", request);
  const path = `catalog/service/${encodeURIComponent(config.serverServiceName)}`;
  let failure: unknown;
  for (const dc of datacenters.slice(0, DATACENTERS_ASKED)) {
    const query = { dc, tag: "rpc", stale: "true", ns: config.namespace };
    try {
      const { value: listed } = await client.call<Listed[]>("GET", path, { ...request, query });
      if (listed.length > 0) return listed.map(addressOf);
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure ?? new Error(`Consul at ${client.address} lists no "${config.serverServiceName}" with the tag "rpc"`);
}

function addressOf({ Address, ServiceAddress, ServicePort }: Listed): string {
  const host = ServiceAddress || Address;
  return `${isIPv6(host) ? `[${host}]` : host}:${ServicePort}`;
}
