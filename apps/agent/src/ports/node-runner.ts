import type { Limits, Release, Stats } from "@cgwarden/core";
import type { Job, JobFeatures } from "@cgwarden/jobspec";
import type { Allocation, AllocationState, TaskEvent } from "../model/allocation.ts";
import type { CheckResult } from "../model/service.ts";
import type { ExecRequest, ExecSession } from "./task-host.ts";

/** Runs the allocations of this node, whoever placed them. */
export interface NodeRunner {
  /**
   * Takes up the allocations of an earlier agent, finding their tasks alive or learning how they ended. Call it once,
   * first, with every allocation that has not been collected. A task found dead starts again only once `mayRelaunch`
   * resolves: Nomad's servers may have replaced it meanwhile.
   */
  restore(allocations: readonly Allocation[], options?: { readonly mayRelaunch?: Promise<void> }): Promise<void>;
  /**
   * Makes the node follow `allocation`: starts it, stops it, or updates it in place (limits, policies, deployment).
   * The caller has made it durable. Repeating a call changes nothing.
   */
  apply(allocation: Allocation): void;
  get(id: string): RunningAllocation | undefined;
  list(): RunningAllocation[];
  /** Called once a new state is durable. Changes close together arrive as one. */
  onState(listener: (id: string, state: AllocationState) => void): Release;
  /** Called for each event, as it happens. */
  onEvent(listener: (allocation: Allocation, task: string, event: TaskEvent) => void): Release;
  /** The drivers and job blocks that it has, for `acceptJob`. */
  readonly features: JobFeatures;
  /** Why this node cannot run `job` as written: a disabled driver, a limit that the host cannot enforce, and so on. */
  refusals(job: Job): string[];
  /** Whether a successor has yet to take what it needs from this allocation's folder, which should then stay. */
  isAwaited(id: string): boolean;
  /** Stops the allocation if need be, then removes its folder and its record. */
  collect(id: string): Promise<void>;
  /** Puts back each limit that someone else changed, and records an event for it. */
  repairDrift(): Promise<void>;
  /** Stops every allocation and waits until they have ended. */
  stopAll(): Promise<void>;
  /** Hurries `stopAll`: no shutdown delay, no grace and no poststop task. */
  killAll(): void;
  /** Lets go, leaving the tasks running for the next agent. */
  detach(): Promise<void>;
}

/** An allocation that the runner knows, live or ended. Its methods reject with a `UserError` on a bad request. */
export interface RunningAllocation {
  readonly allocation: Allocation;
  readonly state: AllocationState;
  /** Holds `alloc/logs/<task>.<stdout|stderr>.<n>` and a folder per task. */
  readonly directory: string;
  /** With no `task`, each running task. `signal` is as typed: `HUP` or `SIGHUP`, or empty for SIGINT. */
  signal(signal: string, task?: string): Promise<void>;
  /** With no `task`, each running task; with `allTasks`, finished lifecycle hooks run again too. */
  restart(options: { readonly task?: string; readonly allTasks?: boolean }): Promise<void>;
  exec(task: string, request: ExecRequest): Promise<ExecSession>;
  /** Whether the task has a root of its own. Without one, a command run in it is a shell on the node. */
  isIsolated(task: string): boolean;
  /** The latest result of each health check that is running. */
  checks(): CheckResult[];
  /** By task. An ended task keeps its last reading; one without a cgroup has what its main process shows. */
  stats(): Promise<Record<string, Stats>>;
  /** The task's cgroup, with the limits read back from the kernel, or `undefined` while it has none. */
  cgroup(task: string): Promise<{ readonly path: string; readonly limits: Limits } | undefined>;
}

/** Where the runner keeps what it needs after a restart. Records are plain JSON and opaque to the store. */
export interface RunnerStore {
  load(allocationId: string): unknown;
  /** Resolves once the record is durable. */
  save(allocationId: string, record: unknown): Promise<void>;
  remove(allocationId: string): Promise<void>;
}
