import type { Handlers } from "@cgwarden/nomad-rpc";
import { listFiles, statFile } from "../../access/files.ts";
import { HostMeter } from "../../access/host-stats.ts";
import { UsageMeter } from "../../access/usage-meter.ts";
import { AccessError } from "../../model/access-error.ts";
import { mhzPerCore } from "../../model/local-node.ts";
import type { NodeContext } from "../../ports/context.ts";
import { toWireAllocationStats } from "../../wire/allocation-stats.ts";
import type { AssignedAllocations } from "./assigned-allocations.ts";
import type { Authorize } from "./authorize.ts";
import type { Credentials } from "./credentials.ts";
import { createGuard, text } from "./requests.ts";
import { createStreams } from "./streams.ts";

interface Parts {
  readonly assigned: AssignedAllocations;
  readonly credentials: Credentials;
  readonly authorize: Authorize;
}

/** What servers may ask of this node on behalf of their users, each with the right that Nomad's client demands. */
export function createHandlers(context: NodeContext, { assigned, credentials, authorize }: Parts): Handlers {
  const { node, meta, runner, dataDir, log } = context;
  const guard = createGuard(runner, authorize);
  const coreMhz = mhzPerCore(node.resources);
  const usage = new UsageMeter();
  const host = new HostMeter(dataDir, coreMhz);
  const calls: Handlers["calls"] = {
    async "Allocations.Stats"(args) {
      const { running } = await guard.allocation(args, "read-job");
      return { Stats: toWireAllocationStats(await usage.read(running), coreMhz, text(args.Task)) };
    },
    async "Allocations.Checks"(args) {
      const { running } = await guard.allocation(args, "read-job");
      // Nomad's servers pass on only the fields that they know.
      return {
        Results: Object.fromEntries(running.checks().map(({ LastFailure: _ours, ...result }) => [result.ID, result])),
      };
    },
    async "Allocations.Signal"(args) {
      const { running } = await guard.allocation(args, "alloc-lifecycle");
      await running.signal(text(args.Signal), text(args.Task) || undefined);
      return {};
    },
    async "Allocations.Restart"(args) {
      const { running } = await guard.allocation(args, "alloc-lifecycle");
      await running.restart({ task: text(args.TaskName) || undefined, allTasks: args.AllTasks === true });
      return {};
    },
    async "Allocations.GarbageCollect"(args) {
      const { ID } = (await guard.allocation(args, "submit-job", "gc-allocation")).running.allocation;
      if (!assigned.settled().includes(ID)) throw new AccessError(400, "The allocation has not ended");
      await assigned.collect(ID);
      return {};
    },
    async "Allocations.GarbageCollectAll"(args) {
      await guard.node(args, "write");
      for (const id of assigned.settled()) await assigned.collect(id);
      return {};
    },
    async "FileSystem.List"(args) {
      const { running } = await guard.allocation(args, "read-fs");
      return { Files: await listFiles(running.directory, text(args.Path)) };
    },
    async "FileSystem.Stat"(args) {
      const { running } = await guard.allocation(args, "read-fs");
      return { Info: await statFile(running.directory, text(args.Path)) };
    },
    async "ClientStats.Stats"(args) {
      await guard.node(args, "read");
      return { HostStats: await host.read() };
    },
    async "NodeMeta.Read"(args) {
      await guard.node(args, "read");
      return meta.read();
    },
    async "NodeMeta.Apply"(args) {
      await guard.node(args, "write");
      return meta.apply({ ...(args.Meta as object) });
    },
    async "NodeIdentity.Get"(args) {
      await guard.node(args, "read");
      return { Claims: credentials.claims };
    },
    async "NodeIdentity.Renew"(args) {
      await guard.node(args, "write");
      credentials.wantsRenewal = true;
      return {};
    },
  };
  return { calls, streams: createStreams(guard, log) };
}
