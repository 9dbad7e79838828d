import type { Limits, Stats } from "@cgwarden/core";
import type { AllocationState, NetworkStatus, TaskState } from "../../model/allocation.ts";
import type { RestartWindow } from "../task/restart-policy.ts";

/** What is stored for an allocation. Later versions must go on reading it. */
export interface AllocationRecord {
  readonly tasks: readonly TaskRecord[];
  /** When the runner began to stop it, for whatever reason. */
  stoppingSinceMs?: number;
  /** It was stopped for its `max_run_duration`. */
  ranTooLong?: boolean;
  /** When the present deployment began to watch it. */
  watched?: { readonly deploymentId: string; readonly sinceMs: number };
  health?: AllocationState["health"];
  network?: NetworkStatus;
  /** Its own hooks may have started, and it has not ended until they have stopped. */
  hasHooksToStop?: boolean;
  hooks?: HookStates;
}

/** What hooks have saved, by name. Replaced, never changed. */
export type HookStates = Readonly<Record<string, unknown>>;

export interface TaskRecord {
  readonly name: string;
  state: TaskState;
  /** The number of the run that is live or comes next. It moves on only with that run's exit. */
  run: number;
  /** `held` by the lifecycle order, `admitted` past it, or `launched` at least once since. */
  progress: "held" | "admitted" | "launched";
  /** Its last run is over, and only its cgroup is left to remove. */
  finished?: boolean;
  /** Of the run that is live. `birth` is kept only without a cgroup, which would lead to the process. */
  live?: { readonly bootId: string; readonly pid: number; readonly birth?: number | undefined };
  restartWindow: RestartWindow;
  restartAtMs?: number;
  /** The cgroup's count of OOM kills that have had their event. */
  oomKillsSeen: number;
  /** What its cgroup was last given, so that an update cut short by a crash is finished. */
  limits?: Limits;
  lastStats?: Stats;
  hooks?: HookStates;
}

export function newTaskRecord(name: string, nowMs: number): TaskRecord {
  return {
    name,
    state: { State: "pending", Failed: false, Restarts: 0, Events: [] },
    run: 0,
    progress: "held",
    restartWindow: { sinceMs: nowMs, count: 0 },
    oomKillsSeen: 0,
  };
}

export function stateOf(record: AllocationRecord): AllocationState {
  const [ClientStatus, ClientDescription] = statusOf(record);
  const TaskStates = Object.fromEntries(record.tasks.map((task) => [task.name, task.state]));
  const { health, network } = record;
  return {
    ClientStatus,
    ClientDescription,
    TaskStates,
    ...(health && { health }),
    ...(network && { NetworkStatus: network }),
  };
}

function statusOf(record: AllocationRecord): [AllocationState["ClientStatus"], string] {
  const tasks = record.tasks.map((task) => task.state);
  if (tasks.every((task) => task.State === "dead")) {
    if (record.hasHooksToStop) return ["running", "Cleaning up after the tasks"];
    if (record.ranTooLong) return ["complete", "allocation exceeded max_run_duration"];
    return tasks.some((task) => task.Failed) ? ["failed", "Failed tasks"] : ["complete", "All tasks have completed"];
  }
  if (tasks.some((task) => task.State === "running")) return ["running", "Tasks are running"];
  return ["pending", "No tasks have started"];
}
