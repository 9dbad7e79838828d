import { randomUUID } from "node:crypto";
import { type Clock, systemClock } from "@cgwarden/core";
import type { LocalNode } from "../../model/local-node.ts";
import { nodeResolver } from "../../model/node.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { NodeRunner } from "../../ports/node-runner.ts";
import type { Scheduler } from "../../ports/scheduler.ts";
import type { Store } from "../../ports/store.ts";
import type { World } from "./apply/world.ts";
import type { CollectionSettings } from "./collector.ts";
import { type CoreSource, NO_FOREIGN_CORES } from "./foreign-cores.ts";
import { LocalScheduler } from "./local-scheduler.ts";
import { loadTables } from "./state/persistence.ts";
import { Tables } from "./state/tables.ts";

export interface SchedulerOptions {
  readonly node: LocalNode;
  readonly onNodeChange?: NodeContext["onNodeChange"];
  readonly runner: NodeRunner;
  readonly store: Store;
  /** Shows the cores that others under the same parent hold. */
  readonly cgroups?: CoreSource | undefined;
  /** For a job in the foreground: no deployments, and nothing is collected unasked. */
  readonly oneShot?: boolean;
  readonly collection?: CollectionSettings;
  readonly clock?: Clock;
  readonly newId?: () => string;
  readonly random?: () => number;
  /** A failure of work that no request waits for. The work is tried again. */
  readonly onError: (error: unknown) => void;
}

/** Loads the store, has the runner take up the allocations in it, and carries on from there. */
export async function startScheduler(options: SchedulerOptions): Promise<Scheduler> {
  const { node, runner, store, cgroups, onError, oneShot = false, clock = systemClock } = options;
  const tables = new Tables(node.resources);
  loadTables(store, tables);
  const world: World = {
    tables,
    node,
    clock,
    resolve: nodeResolver(node),
    newId: options.newId ?? randomUUID,
    random: options.random ?? Math.random,
    rollsOut: !oneShot,
    startedAtMs: clock.now(),
    foreign: NO_FOREIGN_CORES,
    draining: false,
  };
  const collection = oneShot ? undefined : (options.collection ?? { maxAllocations: 50, intervalMs: 60_000 });
  const scheduler = new LocalScheduler({ world, runner, store, cgroups, collection, onError });
  options.onNodeChange?.(() => scheduler.revisitAll());
  await scheduler.restore();
  return scheduler;
}
