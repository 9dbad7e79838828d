import type { ConsulConfig } from "../../config/consul-settings.ts";
import { serviceIdPrefix } from "../../model/service.ts";
import { ConsulClient } from "./client.ts";

/** For allocations whose record died with their process. Returns how many services it removed. */
export async function removeServicesOf(config: ConsulConfig, allocationIds: readonly string[]): Promise<number> {
  const client = new ConsulClient(config);
  const request = { purpose: "remove its services", query: { ns: config.namespace } };
  const { value: listed } = await client.call<object>("GET", "agent/services", request);
  const left = Object.keys(listed).filter((id) => allocationIds.some((ours) => id.startsWith(serviceIdPrefix(ours))));
  for (const id of left) await client.call("PUT", `agent/service/deregister/${encodeURIComponent(id)}`, request);
  return left.length;
}
