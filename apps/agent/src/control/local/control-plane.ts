import { workloadReads } from "../../acl/workload-reads.ts";
import { messageOf } from "../../model/errors.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { ControlPlane, Scheduling } from "../../ports/control-plane.ts";
import type { Scheduler } from "../../ports/scheduler.ts";
import type { OwnVariables } from "../../ports/variables.ts";
import { LocalCatalog } from "./catalog.ts";
import { type SchedulerOptions, startScheduler } from "./start-scheduler.ts";
import type { TaskData } from "./task-data.ts";

export interface LocalScheduling extends Scheduling {
  readonly scheduler: Scheduler;
  readonly variables: OwnVariables;
}

/** This node places its own work. */
export async function openLocal(
  context: Omit<NodeContext, "runner">,
  options: Pick<SchedulerOptions, "oneShot" | "newId" | "random"> = {},
): Promise<ControlPlane<LocalScheduling>> {
  const { gcMaxAllocs, gcIntervalMs } = context.config.client;
  const catalog = new LocalCatalog(context.clock);
  let loading: Promise<TaskData> | undefined;
  const data = (): Promise<TaskData> =>
    (loading ??= import("./task-data.ts").then(({ TaskData }) => new TaskData(context, catalog, !!options.oneShot)));
  const variables: OwnVariables = {
    read: async (...query) => (await data()).variables.read(...query),
    list: async (...query) => (await data()).variables.list(...query),
    put: async (...change) => (await data()).variables.put(...change),
    delete: async (...change) => (await data()).variables.delete(...change),
    backup: async () => (await data()).variables.backup(),
    prepareRestore: async (saved) => (await data()).variables.prepareRestore(saved),
    resetKey: async () => (await data()).resetKey(),
  };
  return {
    workloads: {
      ...workloadReads(async (workload) => (await data()).viewOf(workload)),
      setServices: (owner, instances) => catalog.setServices(owner, instances),
      whyNeverSet: (path) =>
        options.oneShot
          ? `cgwarden run has no variable ${path}. Give it with --nomad-var ${path}:KEY=VALUE`
          : undefined,
      identity: async (workload, request) => (await data()).sign(workload, request),
    },
    async start(runner) {
      const scheduler = await startScheduler({
        ...{ ...context, ...options, runner },
        collection: { maxAllocations: gcMaxAllocs, intervalMs: gcIntervalMs },
        onError: (error) => context.log.error(messageOf(error)),
      });
      return {
        ...{ scheduler, catalog, variables, state: scheduler.state },
        signingKeys: {
          publicKeys: async () => [await (await data()).signer.publicKey()],
          issuer: async () => context.config.oidcIssuer,
        },
        viewOf: async (token) => (await data()).viewOfToken(token, runner),
        close: () => scheduler.close(),
      };
    },
  };
}
