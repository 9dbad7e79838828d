import { workloadReads } from "../../acl/workload-reads.ts";
import { messageOf } from "../../model/errors.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { ControlPlane, Scheduling } from "../../ports/control-plane.ts";
import type { WorkloadApi } from "../../ports/workloads.ts";
import { AssignedAllocations } from "./assigned-allocations.ts";
import { createAuthorizer } from "./authorize.ts";
import { Credentials } from "./credentials.ts";
import { stopWhenDisconnected } from "./disconnect.ts";
import { createHandlers } from "./handlers.ts";
import { ServerIdentities, serverKeys } from "./identities.ts";
import { stayJoined } from "./membership.ts";
import { ClusterNodes } from "./other-nodes.ts";
import { stateOfRunner } from "./runner-state.ts";
import { ServerList } from "./server-list.ts";
import { checkedServerView, serverView } from "./server-view.ts";
import { StatusSender } from "./status-sender.ts";
import { readTls } from "./tls.ts";
import { newPace, watchAllocations } from "./watch.ts";
import { ClusterWorkloads } from "./workloads.ts";

/** This node is a client of Nomad's servers. */
export async function openCluster(context: Omit<NodeContext, "runner">): Promise<ControlPlane> {
  // A mistake in these files should stop the start, not fail every connection.
  readTls(context.config);
  const credentials = await Credentials.load(context);
  const otherNodes = new ClusterNodes(context);
  const workloads = new ClusterWorkloads(context);
  const identities = new ServerIdentities(workloads.ask, context.clock);
  const api: WorkloadApi = {
    ...workloadReads(async (workload, signal) =>
      serverView(workloads.ask, await identities.ownToken(workload, signal)),
    ),
    setServices: workloads.setServices,
    whyNeverSet: () => undefined,
    identity: (...request) => identities.sign(...request),
  };
  return {
    otherNodes,
    workloads: api,
    start: (runner) => join({ ...context, runner }, credentials, otherNodes, workloads),
  };
}

async function join(
  context: NodeContext,
  credentials: Credentials,
  otherNodes: ClusterNodes,
  workloads: ClusterWorkloads,
): Promise<Scheduling> {
  const { runner, log } = context;
  const assigned = new AssignedAllocations(context);
  const statuses = new StatusSender(context, assigned);
  const stopListening = runner.onState((id, state) => statuses.note(id, state));
  await assigned.restore();
  workloads.start();

  const pace = newPace();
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
      await watchAllocations(context, server, { assigned, pace, otherNodes }, (stale) => {
        if (!reporting) otherNodes.use(server);
        if (reporting) workloads.registerAgain(stale);
        else workloads.use(server);
        for (const id of stale) statuses.repeat(id);
        reporting ??= statuses.run(server, heartbeat);
      });
      await reporting;
    },
  }).catch((error: unknown) => log.error(`This node has left the cluster: ${messageOf(error)}`));

  return {
    state: stateOfRunner(context),
    signingKeys: serverKeys(workloads.ask),
    viewOf: (token, signal) => checkedServerView(workloads.ask, token, signal),
    mayFetchData: async (id, token) =>
      (await import("./migrate-token.ts")).isMigrateToken(token, id, credentials.secretId),
    async close() {
      otherNodes.close();
      await workloads.close();
      closing.abort();
      disconnect.cancel();
      stopListening();
      assigned.close();
      await membership;
    },
  };
}
