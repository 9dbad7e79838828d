/** Whether the node takes work, as its operators have set it. Capitalised fields are Nomad's. */
export interface NodeStanding {
  readonly isEligible: boolean;
  readonly eligibleSinceMs: number;
  /** While one is under way. */
  readonly drain?: Drain | undefined;
  readonly lastDrain?: DrainRecord | undefined;
  /** The latest ten, oldest first. */
  readonly events: readonly NodeEvent[];
  readonly ModifyIndex: number;
}

export interface DrainSpec {
  /** Nanoseconds. 0 is no deadline, and less stops everything at once. */
  readonly Deadline: number;
  readonly IgnoreSystemJobs: boolean;
}

export interface Drain extends DrainSpec {
  readonly forceAtMs?: number | undefined;
}

export interface DrainRecord {
  readonly Status: "draining" | "complete" | "canceled";
  readonly Meta: Readonly<Record<string, string>> | null;
  readonly startedAtMs: number;
  readonly updatedAtMs: number;
}

export interface NodeEvent {
  readonly Subsystem: "Drain" | "Cluster";
  readonly Message: string;
  readonly atMs: number;
}

export const OPEN_NODE: NodeStanding = { isEligible: true, eligibleSinceMs: 0, events: [], ModifyIndex: 1 };
