import type { Job, List, Task } from "./job.ts";

export interface Periodic {
  readonly Enabled: boolean;
  readonly Spec: string;
  readonly Specs: List<string>;
  readonly SpecType: string;
  readonly ProhibitOverlap: boolean;
  /** Empty or `UTC` by default. `Local` is the host's. */
  readonly TimeZone: string;
}

export interface Parameterized {
  readonly Payload: "optional" | "required" | "forbidden";
  readonly MetaRequired: List<string>;
  readonly MetaOptional: List<string>;
}

export interface Action {
  readonly Name: string;
  readonly Command: string;
  readonly Args: List<string>;
}

export function periodicOf(job: Job): Periodic | undefined {
  return (job.Periodic as Periodic | null) ?? undefined;
}

export function cronsOf({ Spec, Specs }: Periodic): readonly string[] {
  return Spec ? [Spec] : (Specs ?? []);
}

/** A dispatched job keeps its parent's block, but cannot be dispatched itself. */
export function parameterizedOf(job: Job): Parameterized | undefined {
  return job.Dispatched ? undefined : ((job.ParameterizedJob as Parameterized | null) ?? undefined);
}

export function actionsOf(task: Task): readonly Action[] {
  return (task as { readonly Actions?: List<Action> }).Actions ?? [];
}

/** Where the task's payload goes, relative to its `local` folder. */
export function payloadFileOf(task: Task): string {
  return (task.DispatchPayload?.File as string | undefined) ?? "";
}
