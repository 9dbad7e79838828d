import { messageOf } from "../../model/errors.ts";
import type { NodeContext } from "../../ports/context.ts";
import { AssignedAllocations } from "./assigned-allocations.ts";
import { createAuthorizer } from "./authorize.ts";
import { Credentials } from "./credentials.ts";
import { stopWhenDisconnected } from "./disconnect.ts";
import { createHandlers } from "./handlers.ts";
import { stayJoined } from "./membership.ts";
import { ServerList } from "./server-list.ts";
import { StatusSender } from "./status-sender.ts";
import { readTls } from "./tls.ts";
import { watchAllocations } from "./watch.ts";

/** Makes this node a client of Nomad's servers. It resolves once the tasks are taken up, with or without a server. */
export async function joinCluster(context: NodeContext): Promise<{ close(): Promise<void> }> {
  const { config, runner, log } = context;
  // A mistake in these files should stop the start, not fail every connection.
  readTls(config);
  const credentials = await Credentials.load(context);
  const assigned = new AssignedAllocations(context);
  const statuses = new StatusSender(context, assigned);
  const stopListening = runner.onState((id, state) => statuses.note(id, state));
  await assigned.restore();

  const closing = new AbortController();
  const disconnect = stopWhenDisconnected(context, assigned);
  const membership = stayJoined(context, {
    credentials,
    servers: new ServerList(context),
    signal: closing.signal,
    handlers: (server) => createHandlers(context, { assigned, credentials, authorize: createAuthorizer(server) }),
    onHeartbeat: disconnect.noteContact,
    async work(server, heartbeat) {
      let reporting: Promise<void> | undefined;
      // Reports wait for the first reconciliation, or a replaced allocation would be reported as running.
      await watchAllocations(context, server, assigned, (stale) => {
        for (const id of stale) statuses.repeat(id);
        reporting ??= statuses.run(server, heartbeat);
      });
      await reporting;
    },
  }).catch((error: unknown) => log.error(`This node has left the cluster: ${messageOf(error)}`));

  return {
    async close() {
      closing.abort();
      disconnect.cancel();
      stopListening();
      assigned.close();
      await membership;
    },
  };
}
