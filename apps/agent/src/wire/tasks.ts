import type { Task } from "@cgwarden/jobspec";
import { AccessError } from "../model/access-error.ts";
import type { Allocation, TaskEvent, TaskState } from "../model/allocation.ts";
import { wallTime } from "../util/steady-clock.ts";

export function tasksOf(allocation: Pick<Allocation, "Job" | "TaskGroup">): readonly Task[] {
  return allocation.Job.TaskGroups.find((group) => group.Name === allocation.TaskGroup)?.Tasks ?? [];
}

export function findTask(allocation: Pick<Allocation, "Job" | "TaskGroup">, name: string): Task {
  const tasks = tasksOf(allocation);
  const task = tasks.find((candidate) => candidate.Name === name);
  if (task) return task;
  const names = tasks.map((candidate) => candidate.Name).join(", ");
  throw new AccessError(400, `${name ? `Unknown task name "${name}"` : "Name a task"}; the allocation has: ${names}`);
}

/** In the wire forms, a Go `time.Time` is a `Date` (`null` for its zero) and Unix nanoseconds are a number. */
export interface WireTaskState {
  readonly State: TaskState["State"];
  readonly Failed: boolean;
  readonly Restarts: number;
  readonly StartedAt: Date | null;
  readonly FinishedAt: Date | null;
  readonly LastRestart: Date | null;
  readonly Events: readonly WireTaskEvent[];
}

export interface WireTaskEvent {
  readonly Type: string;
  readonly Time: number;
  readonly DisplayMessage: string;
  readonly Message: string;
  readonly Details: Readonly<Record<string, string>>;
  readonly FailsTask: boolean;
  readonly ExitCode: number;
  readonly Signal: number;
}

export function toNanoseconds(milliseconds: number): number {
  return Math.round(milliseconds * 1e6);
}

/** For a time of the node's clock, as is `toDate`. */
export function toWireTime(atMs: number): number {
  return toNanoseconds(wallTime(atMs));
}

export function toWireTaskStates(states: Readonly<Record<string, TaskState>>): Record<string, WireTaskState> {
  return Object.fromEntries(Object.entries(states).map(([name, state]) => [name, toWireTaskState(state)]));
}

function toWireTaskState(state: TaskState): WireTaskState {
  return {
    State: state.State,
    Failed: state.Failed,
    Restarts: state.Restarts,
    StartedAt: toDate(state.startedAtMs),
    FinishedAt: toDate(state.finishedAtMs),
    LastRestart: toDate(state.lastRestartAtMs),
    Events: state.Events.map(toWireEvent),
  };
}

function toWireEvent(event: TaskEvent): WireTaskEvent {
  return {
    Type: event.Type,
    Time: toWireTime(event.atMs),
    DisplayMessage: event.DisplayMessage,
    // Nomad's servers rebuild a missing display message from this one.
    Message: event.DisplayMessage,
    Details: event.Details,
    FailsTask: event.FailsTask ?? false,
    ExitCode: Number(event.Details.exit_code) || 0,
    Signal: Number(event.Details.signal) || 0,
  };
}

export function toDate(atMs: number | undefined): Date | null {
  return atMs === undefined ? null : new Date(wallTime(atMs));
}
