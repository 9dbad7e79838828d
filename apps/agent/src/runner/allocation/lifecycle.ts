import type { Task } from "@cgwarden/jobspec";
import type { EventDraft } from "../../model/allocation.ts";
import type { TaskRecord } from "../state/record.ts";
import { events } from "../state/task-events.ts";

export interface Member {
  readonly task: Pick<Task, "Name" | "Lifecycle" | "Leader">;
  readonly record: Pick<TaskRecord, "state" | "progress">;
}

type Phase = "prestart" | "main" | "poststart" | "poststop";

export function phaseOf({ task }: Member): Phase {
  return task.Lifecycle?.Hook ?? "main";
}

function isSidecar(member: Member): boolean {
  return Boolean(member.task.Lifecycle?.Sidecar) && phaseOf(member) !== "poststop";
}

export function isDead({ record }: Member): boolean {
  return record.state.State === "dead";
}

/** The phases whose tasks may start now. */
export function openPhases(members: readonly Member[], stopping: boolean): Phase[] {
  if (members.every((member) => phaseOf(member) === "poststop" || isDead(member))) return ["poststop"];
  if (stopping) return [];
  const inPhase = (phase: Phase): Member[] => members.filter((member) => phaseOf(member) === phase);
  const phases: Phase[] = ["prestart"];
  if (inPhase("prestart").every(isReady)) phases.push("main");
  if (inPhase("main").every(({ record }) => record.progress === "launched")) phases.push("poststart");
  return phases;
}

function isReady(member: Member): boolean {
  const { State, Failed } = member.record.state;
  return isSidecar(member) ? State === "running" : State === "dead" && !Failed;
}

/** The event for the remaining tasks, if what has ended so far means that they must stop. */
export function reasonToStop(members: readonly Member[]): EventDraft | undefined {
  const working = members.filter((member) => phaseOf(member) !== "poststop");
  const failed = working.find(({ record }) => record.state.Failed);
  if (failed) return events.siblingFailed(failed.task.Name);
  if (working.some((member) => member.task.Leader && isDead(member))) return events.leaderDead();
  const live = working.filter((member) => !isDead(member));
  return live.length > 0 && live.every(isSidecar) ? events.mainTasksDead() : undefined;
}

/** The leader, then the other tasks, then the sidecars that they may need until the end. */
export function stopOrder<T extends Member>(members: readonly T[]): T[][] {
  const working = members.filter((member) => phaseOf(member) !== "poststop");
  const rank = (member: T): number => (member.task.Leader ? 0 : isSidecar(member) ? 2 : 1);
  return [0, 1, 2].map((turn) => working.filter((member) => rank(member) === turn)).filter((turn) => turn.length > 0);
}
