import { messageOf } from "../../model/errors.ts";
import type { NodeContext } from "../../ports/context.ts";
import { createAuthorizer } from "./authorize.ts";
import { Credentials } from "./credentials.ts";
import { stopWhenDisconnected } from "./disconnect.ts";
import { createHandlers } from "./handlers.ts";
import { stayJoined } from "./membership.ts";
import { Placements } from "./placements.ts";
import { Reporter } from "./reporter.ts";
import { ServerList } from "./server-list.ts";
import { readTls } from "./tls.ts";
import { watchAllocations } from "./watch.ts";

/** Makes this node a client of Nomad's servers. It resolves once the tasks are taken up, with or without a server. */
export async function joinCluster(context: NodeContext): Promise<{ close(): Promise<void> }> {
  const { config, runner, log } = context;
  // A mistake in these files should stop the start, not fail every connection.
  readTls(config);
  const credentials = await Credentials.load(context);
  const placements = new Placements(context);
  const reporter = new Reporter(context, placements);
  const stopListening = runner.onState((id, state) => reporter.note(id, state));
  await placements.restore();

  const closing = new AbortController();
  const disconnect = stopWhenDisconnected(context, placements);
  const membership = stayJoined(context, {
    credentials,
    servers: new ServerList(context),
    signal: closing.signal,
    handlers: (link) => createHandlers(context, { placements, credentials, authorize: createAuthorizer(link) }),
    onHeartbeat: disconnect.noteContact,
    async work(link, heartbeat) {
      let reporting: Promise<void> | undefined;
      // Reports wait for the first reconciliation, or a replaced allocation would be reported as running.
      await watchAllocations(context, link, placements, (stale) => {
        for (const id of stale) reporter.repeat(id);
        reporting ??= reporter.run(link, heartbeat);
      });
      await reporting;
    },
  }).catch((error: unknown) => log.error(`This node has left the cluster: ${messageOf(error)}`));

  return {
    async close() {
      closing.abort();
      disconnect.cancel();
      stopListening();
      placements.close();
      await membership;
    },
  };
}
