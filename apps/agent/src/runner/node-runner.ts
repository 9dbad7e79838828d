import { setMaxListeners } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Allocation } from "../model/allocation.ts";
import { nodeResolver } from "../model/node.ts";
import { cgroupNameOfRun } from "../model/task-names.ts";
import type { NodeRunner } from "../ports/node-runner.ts";
import { Listeners } from "../util/listeners.ts";
import { createPacer, createQueue } from "../util/waiting.ts";
import { type AllocationOwner, AllocationRunner } from "./allocation/allocation-runner.ts";
import type { RunnerContext, RunnerOptions } from "./options.ts";
import { groupRefusals } from "./refusals.ts";
import type { AllocationRecord } from "./state/record.ts";
import { events } from "./state/task-events.ts";
import { Succession } from "./succession.ts";
import { inheritedEnvironment } from "./task/task-environment.ts";

const STARTS_AT_ONCE = 4;
const RECOVERIES_AT_ONCE = 16;
const BEGINS_PER_TURN = 50;
const DRIFT_CHECKS_PER_TURN = 20;

export function createNodeRunner(options: RunnerOptions): NodeRunner {
  const detached = new AbortController();
  setMaxListeners(0, detached.signal);
  const { features } = options;
  const context: RunnerContext = {
    ...options,
    nodeVariable: nodeResolver(options.node),
    inheritedEnv: inheritedEnvironment(options.hostEnv, options.config.client.envDenylist),
    queueStart: createQueue(STARTS_AT_ONCE),
    detached: detached.signal,
  };
  const runners = new Map<string, AllocationRunner>();
  const pace = createPacer(BEGINS_PER_TURN);
  const succession = new Succession(context, runners);
  const stateListeners = new Listeners<Parameters<AllocationOwner["onState"]>>();
  const eventListeners = new Listeners<Parameters<AllocationOwner["onEvent"]>>();
  const owner: AllocationOwner = {
    lineageOf: (allocation) => succession.lineageOf(allocation),
    onState: (...change) => stateListeners.notify(...change),
    onEvent: (...event) => eventListeners.notify(...event),
  };
  features.notices.add((runId, message) => {
    const [allocationId = ""] = runId.split(".");
    const task = runners
      .get(allocationId)
      ?.tasks.find((each) => cgroupNameOfRun(each.runId) === cgroupNameOfRun(runId));
    if (task) task.emit(events.notice(message));
    else options.warn(`${runId}: ${message}`);
  });

  function add(allocation: Allocation, stored?: AllocationRecord): AllocationRunner {
    const runner = new AllocationRunner(context, allocation, owner, stored);
    runners.set(allocation.ID, runner);
    succession.noteAdded(runner);
    return runner;
  }

  function begin(runner: AllocationRunner): void {
    runner.begin(succession.inTheWayOf(runner));
    succession.noteIfLeaving(runner);
  }

  return {
    async restore(allocations, { mayRelaunch } = {}) {
      const restored = allocations.map((allocation) =>
        add(allocation, options.store.load(allocation.ID) as AllocationRecord | undefined),
      );
      await features.retain(new Set(await recoverAll(restored, mayRelaunch)));
      const isWanted = (runner: AllocationRunner): boolean => runner.allocation.DesiredStatus === "run";
      for (const runner of [...restored.filter((old) => !isWanted(old)), ...restored.filter(isWanted)]) begin(runner);
    },
    apply(allocation) {
      if (detached.signal.aborted) return;
      const runner = runners.get(allocation.ID);
      if (!runner) {
        const added = add(allocation);
        return pace(() => begin(added));
      }
      runner.update(allocation);
      succession.noteIfLeaving(runner);
    },
    get: (id) => runners.get(id),
    list: () => [...runners.values()],
    onState: (notify) => stateListeners.add(notify),
    onEvent: (notify) => eventListeners.add(notify),
    features: features.supported,
    refusals: (job) => [...new Set(job.TaskGroups.flatMap((group) => groupRefusals(context, job, group)))],
    isAwaited: (id) => succession.isAwaited(id),
    async collect(id) {
      const runner = runners.get(id);
      if (runner) {
        runner.stop();
        succession.noteIfLeaving(runner);
        await runner.ended;
        await runner.close();
      }
      await options.folders.remove(id);
      await options.store.remove(id);
      runners.delete(id);
    },
    async repairDrift() {
      for (const [index, runner] of [...runners.values()].entries()) {
        if (index % DRIFT_CHECKS_PER_TURN === DRIFT_CHECKS_PER_TURN - 1) await nextTurn();
        if (!detached.signal.aborted) await runner.repairDrift();
      }
      // Another process may have reserved a core under the same parent.
      await features.followCores();
    },
    async stopAll() {
      const all = [...runners.values()];
      for (const runner of all) runner.stop();
      await Promise.all(all.map((runner) => runner.ended.then(() => runner.flush())));
    },
    killAll() {
      for (const runner of runners.values()) runner.kill();
    },
    async detach() {
      detached.abort();
      await Promise.all([...runners.values()].map((runner) => runner.close()));
      await features.close();
    },
  };
}

/** Several at once, as each waits for the keeper or an engine. A failure is thrown once none is under way. */
async function recoverAll(runners: readonly AllocationRunner[], mayRelaunch?: Promise<void>): Promise<string[]> {
  const waiting = runners.toReversed();
  const runIds: string[] = [];
  async function work(): Promise<void> {
    for (let next = waiting.pop(); next; next = waiting.pop()) runIds.push(...(await next.recover(mayRelaunch)));
  }
  const workers = Array.from({ length: RECOVERIES_AT_ONCE }, () => work().finally(() => waiting.splice(0)));
  await Promise.allSettled(workers);
  await Promise.all(workers);
  return runIds;
}
