import type { Cgroup, CgroupBackend, ChildCgroups, PressureTrigger } from "./backend.ts";
import type { Limits } from "./limits.ts";
import type { Release } from "./ports.ts";
import type { Stats } from "./stats.ts";

/** A backend with every optional part, as ours are. Disposing of it closes it. */
export interface ManagedBackend extends CgroupBackend, AsyncDisposable {
  readonly budget: Budget;
  create(name: string, limits?: Limits): Promise<ManagedCgroup>;
  open(name: string): Promise<ManagedCgroup | undefined>;
}

/** The limits and usage of all groups together, which are those of the parent cgroup. */
export interface Budget {
  /** From then on, a group that asks this backend for more is refused. */
  update(limits: Limits): Promise<void>;
  limits(): Promise<Limits>;
  stats(): Promise<Stats>;
}

/** `memoryHigh`: it was throttled at `memory.highBytes`. `pidsMax`: it was refused a fork. */
export type CgroupEvent = "oomKill" | "empty" | "memoryHigh" | "pidsMax";

/** Disposing of it destroys it. */
export interface ManagedCgroup extends Cgroup, AsyncDisposable {
  readonly children: ChildCgroups<ManagedCgroup>;
  on(event: CgroupEvent, listener: () => void): Release;
  onPressure(trigger: PressureTrigger, listener: () => void): Release;
  /** The text of a control file, such as `memory.stat`. */
  readFile(name: string): Promise<string>;
}
