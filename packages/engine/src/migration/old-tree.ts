import type { CpuSet } from "@cgwarden/core";
import type { CoreLedger } from "../cores/ledger.ts";

/** What Nomad before 1.7 leaves under the parent. It differs by version, so each dialect describes its own. */
export interface OldTree {
  /** Its folders, each with today's name. */
  readonly renames: readonly { readonly from: string; readonly to: string }[];
  /** Whether any of it has yet to be migrated. */
  isPresent(): boolean;
  /** Its groups that today's layout does not show, each with the cpuset that holds its cores. */
  reservations(): ReadonlyMap<string, string>;
  /** Whether it made the group, so that nobody comes back for it once it is empty. */
  hasMade(name: string): boolean;
  /** For each group directly in the parent whose cores are on no record: those that it owns, which may be none. */
  unrecordedCores(ledger: CoreLedger): ReadonlyMap<string, CpuSet>;
  /** `folders` are the cpusets whose processes are placed already. */
  looseTasks(folders: readonly string[]): LooseTask[];
  /** Those of the empty groups `names` that may still be the reservation of a live task. */
  unclaimedReservations(names: readonly string[]): string[];
}

/** A task that was left outside our cpusets. */
export interface LooseTask {
  readonly name: string;
  readonly directories: readonly string[];
  /** What its reserved cpuset would be called. Absent if none of its processes says which task it is. */
  readonly reservation: string | undefined;
  /** Nomad's executor, which shares the task's cgroup but has no claim on its cores. */
  readonly helpers: readonly number[];
  readonly processes: readonly number[];
}
