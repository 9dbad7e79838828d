import { defaultNetworkConfig } from "../../config/network-settings.ts";
import { Networks, thisHost } from "./networks.ts";
import { NetworkRecord } from "./record.ts";

/** For a node that will never start again: removes each network that its state folder names, and returns how many. */
export async function removeRecordedNetworks(stateDir: string): Promise<number> {
  const networks = new Networks(defaultNetworkConfig, thisHost());
  const records = NetworkRecord.all(stateDir).filter(({ state }) => state);
  for (const record of records) await networks.remove(record, () => {});
  return records.length;
}
