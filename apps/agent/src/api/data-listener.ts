import type { Allocation } from "../model/allocation.ts";
import { messageOf } from "../model/errors.ts";
import { groupOf } from "../model/placed-task.ts";
import { dataAddress, needsDataListener } from "../wire/data-address.ts";
import type { Serving } from "./dispatch.ts";
import { type Listening, listen } from "./listen.ts";

const CONSEQUENCE = "so data with migrate = true cannot leave this node";

/** A node of a cluster needs no open port until it holds data that may migrate. Returns what closes that port. */
export function serveDataWhenWanted(serving: Serving): () => Promise<void> {
  const { config, node, runner, log, mayFetchData } = serving.agent;
  if (!mayFetchData) return async () => {};
  const { address } = node.resources;
  let opening: Promise<Listening | undefined> | undefined;

  async function open(): Promise<Listening | undefined> {
    if (!dataAddress(config.http, address))
      log.warn(`the API is on loopback, ${CONSEQUENCE}; set bind_addr or advertise.http`);
    if (!needsDataListener(config.http, address)) return undefined;
    try {
      const listening = await listen(config.tls, serving.limits, address, config.http.port);
      listening.serve({ ...serving, isForDataOnly: true });
      log.info("serving migrating data to other nodes", { address, port: config.http.port });
      return listening;
    } catch (error) {
      log.warn(`cannot listen for other nodes, ${CONSEQUENCE}`, { error: messageOf(error) });
      return undefined;
    }
  }

  function notice(allocation: Allocation): void {
    if (!opening && groupOf(allocation).EphemeralDisk?.Migrate) opening = open();
  }

  for (const { allocation } of runner.list()) notice(allocation);
  const stopListening = runner.onEvent(notice);
  return async () => {
    stopListening();
    await (await opening)?.close();
  };
}
