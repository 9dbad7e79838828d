import type { Drift, Limits, Stats } from "@cgwarden/core";
import type { Protection } from "../tree/dialect.ts";
import type { Location } from "../tree/layout.ts";
import type { GroupEvents } from "./events.ts";

/** A held group's place in the tree: all in which a top-level group and a child differ. */
export interface Position {
  readonly location: Location;
  /** What it had counted in directories that it has left. */
  readonly earlierTotals?: Stats | undefined;
  readonly events: GroupEvents;
  /** Those that the cgroups above must carry for it. */
  readonly protections: readonly Protection[];
  /** Its child groups would not follow a move. */
  hasChildren: () => boolean;
  /** Throws for limits that no group here can have. */
  check(limits: Limits): void;
  /** Gives the group the cores that `limits` names. `applied` is what this process has set so far. */
  place(limits: Limits, applied: Limits): Promise<void>;
  readCores(): Pick<Limits, "cores" | "cpuset">;
  /** How the group's cores differ from those that `limits` names. Takes no lock. */
  coreDrift(limits: Limits): Drift[];
  finishMove?(): Promise<Drift[]>;
  settleShare?(): Promise<Drift[]>;
  /** Brings back the directories that are gone, and the processes that were taken out of some of them. */
  rebuild(limits: Limits): Promise<void>;
  containerParent(): Promise<string | undefined>;
  /**
   * Call it before the directories are removed, and its result afterwards, which frees the rest and calls `ended`.
   * `applied` is absent for a group that another process made.
   */
  planRemoval(applied: Limits | undefined, ended: () => void): () => Promise<void> | undefined;
  release(): void;
}
