import { createVirtualClock } from "@cgwarden/fake-fs";
import { acceptJob, parseJob } from "@cgwarden/jobspec";
import { type Allocation, type AllocationState, isTerminal } from "../../../model/allocation.ts";
import type { LocalNode, NodeResources } from "../../../model/local-node.ts";
import type { NodeRunner } from "../../../ports/node-runner.ts";
import type { Store } from "../../../ports/store.ts";
import { createMemoryStore } from "../../../store/memory-store.ts";
import { type SchedulerOptions, startScheduler } from "../start-scheduler.ts";

export const ref = (JobID = "web") => ({ Namespace: "default", JobID });

export function testNode(resources: Partial<NodeResources> = {}): LocalNode {
  return {
    ...{ ID: "node", Name: "n1", Region: "global", Datacenter: "dc1", NodePool: "default", NodeClass: "" },
    Attributes: { "kernel.name": "linux" },
    Meta: { rack: "r1" },
    drivers: { raw_exec: { healthy: true, description: "Healthy" } },
    resources: {
      ...{ cpuMHz: 4000, memoryMB: 1000, diskMB: 0, totalCores: 4, reservableCores: [0, 1, 2, 3] },
      ...{ address: "127.0.0.1", device: "lo", minDynamicPort: 20_000, maxDynamicPort: 32_000 },
      reserved: { cpuMHz: 0, memoryMB: 0, diskMB: 0, cores: [], ports: [] },
      ...resources,
    },
  };
}

/** `top`, `group` and `config` are lines of HCL for those blocks. */
export function job({
  id = "web",
  type = "service",
  count = 1,
  memory = 100,
  cpu = "cpu = 100",
  arg = "1",
  top = "",
  group = "",
  config = "",
} = {}) {
  return acceptJob(
    parseJob(`job "${id}" {
    type = "${type}"
    ${top}
    group "g" {
      count = ${count}
      ${group}
      task "t" {
        driver = "raw_exec"
        config {
          command = "sleep"
          args = ["${arg}"]
          ${config}
        }
        resources {
          ${cpu}
          memory = ${memory}
        }
      }
    }
  }`),
    { features: { drivers: ["raw_exec", "exec"], blocks: ["task.template", "resources.numa", "group.scaling"] } },
  );
}

/** A runner whose allocations do only what a test says. */
function puppetRunner() {
  const known = new Map<string, { allocation: Allocation; state: AllocationState }>();
  const listeners = new Set<(id: string, state: AllocationState) => void>();
  const applied: Allocation[] = [];
  const apply = (allocation: Allocation) => {
    const state = known.get(allocation.ID)?.state ?? { ClientStatus: "pending", ClientDescription: "", TaskStates: {} };
    known.set(allocation.ID, { allocation, state });
  };
  const runner = {
    restore: async (allocations: Allocation[]) => allocations.forEach(apply),
    apply: (allocation: Allocation) => {
      applied.push(allocation);
      apply(allocation);
    },
    list: () => [...known.values()],
    onState: (listener: (id: string, state: AllocationState) => void) => {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    refusals: () => [],
    collect: async (id: string) => known.delete(id),
  } as unknown as NodeRunner;
  function report(id: string, change: Partial<AllocationState>) {
    const entry = known.get(id);
    if (!entry) throw new Error(`The runner does not know ${id}`);
    entry.state = { ...entry.state, ...change };
    for (const listener of listeners) listener(id, entry.state);
  }
  return { runner, known, applied, report };
}

export async function harness(options: Partial<SchedulerOptions> = {}) {
  const clock = createVirtualClock();
  const memory = createMemoryStore();
  const disk = { full: false, writes: 0 };
  const store: Store = {
    ...memory,
    async write(changes) {
      if (disk.full) throw new Error("disk full");
      disk.writes++;
      await memory.write(changes);
    },
  };
  const puppet = puppetRunner();
  const errors: unknown[] = [];
  const start = (more: Partial<SchedulerOptions> = {}) =>
    startScheduler({
      node: testNode(),
      runner: puppet.runner,
      store,
      clock,
      onError: (error) => errors.push(error),
      ...options,
      ...more,
    });
  const live = (status: string, id?: string) =>
    [...puppet.known.values()]
      .filter(({ allocation, state }) => allocation.DesiredStatus === status && !isTerminal(state.ClientStatus))
      .map(({ allocation }) => allocation)
      .filter(({ JobID }) => !id || JobID === id);
  const self = {
    ...puppet,
    ...{ clock, store, disk, errors },
    scheduler: await start(),
    running: (id?: string) => live("run", id),
    stopping: () => live("stop"),
    async restart(more?: Partial<SchedulerOptions>) {
      await self.scheduler.close();
      self.scheduler = await start(more);
    },
    async end(allocations: readonly Allocation[], ClientStatus: "complete" | "failed" = "complete") {
      for (const { ID } of allocations) puppet.report(ID, { ClientStatus });
      await clock.advance(0);
    },
    async judge(allocations: readonly Allocation[], healthy = true) {
      for (const { ID, DeploymentID = "" } of allocations) {
        puppet.report(ID, {
          ClientStatus: "running",
          health: { deploymentId: DeploymentID, healthy, atMs: clock.now() },
        });
      }
      await clock.advance(0);
    },
  };
  return self;
}
