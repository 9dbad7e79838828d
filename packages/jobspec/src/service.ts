import type { Block, List, StringMap, Task, TaskGroup } from "./job.ts";

/** A `service` block of a completed job. Durations are nanoseconds. Servers leave out a field that is at its zero. */
export interface Service {
  readonly Name: string;
  readonly Provider: string;
  readonly PortLabel: string;
  readonly AddressMode: string;
  readonly Address: string;
  readonly Tags: List<string>;
  readonly CanaryTags: List<string>;
  readonly Meta: StringMap;
  readonly CanaryMeta: StringMap;
  readonly TaggedAddresses: StringMap;
  readonly EnableTagOverride: boolean;
  readonly Weights: { readonly Passing: number; readonly Warning: number } | null;
  readonly Checks: List<ServiceCheck>;
  readonly TaskName: string;
  readonly OnUpdate: string;
  readonly Cluster: string;
  readonly Kind: string;
  readonly Connect: Block | null;
  readonly Identity: Block | null;
}

export interface ServiceCheck {
  readonly Name: string;
  readonly Type: string;
  readonly Interval: number;
  readonly Timeout: number;
  readonly PortLabel: string;
  readonly AddressMode: string;
  readonly Protocol: string;
  readonly Method: string;
  readonly Path: string;
  readonly Header: Readonly<Record<string, List<string>>> | null;
  readonly Body: string;
  readonly TLSServerName: string;
  readonly TLSSkipVerify: boolean;
  readonly GRPCService: string;
  readonly GRPCUseTLS: boolean;
  readonly Command: string;
  readonly Args: List<string>;
  readonly TaskName: string;
  readonly InitialStatus: string;
  readonly Notes: string;
  readonly Expose: boolean;
  readonly SuccessBeforePassing: number;
  readonly FailuresBeforeCritical: number;
  readonly FailuresBeforeWarning: number;
  readonly OnUpdate: string;
  /** The service's, with the check's own on top. */
  readonly CheckRestart: { readonly Limit: number; readonly Grace: number; readonly IgnoreWarnings: boolean } | null;
}

export function servicesOf(owner: Task | TaskGroup): readonly Service[] {
  return (owner.Services ?? []) as readonly object[] as readonly Service[];
}

/** The group's own, then those of its tasks. They have one provider. */
export function allServices(group: TaskGroup): Service[] {
  return [group, ...group.Tasks].flatMap(servicesOf);
}

/** The `consul` block of a group or a task. */
export function consulOf(owner: Task | TaskGroup): Partial<Record<"Namespace" | "Cluster" | "Partition", string>> {
  return (owner as { readonly Consul?: Block | null }).Consul ?? {};
}
