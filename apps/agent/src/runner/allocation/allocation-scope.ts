import type { SharedScope } from "../../ports/hook.ts";
import type { RunnerContext } from "../options.ts";
import { groupEnvironment, resolverFor } from "../task/task-environment.ts";
import type { AllocationOwner, AllocationRunner } from "./allocation-runner.ts";
import { isDead, phaseOf } from "./lifecycle.ts";

export function allocationScope(
  runner: AllocationRunner,
  owner: AllocationOwner,
  { node, nodeVariable }: RunnerContext,
): SharedScope {
  return {
    get allocation() {
      return runner.allocation;
    },
    directory: runner.directory,
    lineage: () => owner.lineageOf(runner.allocation),
    reportNetwork: (status) => runner.reportNetwork(status),
    variables({ network } = {}) {
      const inputs = { node, nodeVariable, network };
      return resolverFor(groupEnvironment(runner.allocation, inputs), inputs);
    },
    hasRun: () => !runner.neverRan,
    taskFolders: () => runner.tasks.map(({ scope }) => scope.folder),
    emit(event) {
      const live = runner.tasks.filter((task) => !isDead(task));
      for (const task of live.length > 0 ? live : runner.tasks) task.emit(event);
    },
    restart(reason, options) {
      for (const task of runner.tasks) task.scope.restart(reason, options);
    },
    taskNamed: (name) => runner.tasks.find(({ record }) => record.name === name)?.scope,
    runningSinceMs() {
      const starts = runner.tasks.flatMap((task) =>
        phaseOf(task) === "main" ? (task.scope.runningSinceMs() ?? []) : [],
      );
      return starts.length > 0 ? Math.max(...starts) : undefined;
    },
    isStopping: () => runner.isStopping(),
    isHealthAwaited: () => runner.isHealthAwaited(),
    healthChanged: () => runner.healthChanged(),
  };
}
