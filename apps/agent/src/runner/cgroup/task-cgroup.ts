import { isDeepStrictEqual } from "node:util";
import {
  type Cgroup,
  type CgroupBackend,
  type Drift,
  type Limits,
  type Membership,
  type Release,
  UnsupportedLimitError,
} from "@cgwarden/core";
import { errnoOf, Serial } from "@cgwarden/core/util";
import type { TaskProcess } from "../../ports/task-host.ts";
import { liftingDropped } from "./limit-changes.ts";

/** The one owner of a task's cgroup. It lasts across restarts, so the task keeps its cores and its counters. */
export class TaskCgroup {
  readonly #backend: CgroupBackend;
  readonly #name: string;
  readonly #onOomKill: () => void;
  readonly #turns = new Serial();
  #group: Cgroup | undefined;
  #limits: Limits = {};
  /** A change failed, or an earlier agent may have died in one, so the group can have limits that `#limits` lacks. */
  #inDoubt = false;
  #stopWatching: Release | undefined;

  constructor(backend: CgroupBackend, name: string, onOomKill: () => void) {
    this.#backend = backend;
    this.#name = name;
    this.#onOomKill = onOomKill;
  }

  get group(): Cgroup | undefined {
    return this.#group;
  }

  get limits(): Limits {
    return this.#limits;
  }

  /** Takes over the group that an earlier agent left, if there is one. */
  reopen(limits: Limits): Promise<void> {
    return this.#turns.run(async () => {
      if (this.#group) return;
      this.#inDoubt = true;
      this.#hold(await this.#backend.open(this.#name), limits);
    });
  }

  /** Before every start: the group exists, is empty, and has the limits wanted by now. */
  prepare(wanted: () => Limits): Promise<Cgroup> {
    return this.#turns.run(async () => {
      const limits = wanted();
      const isNew = !this.#group;
      const group = this.#group ?? (await this.#create(limits));
      if (isNew && !this.#inDoubt) return group;
      await group.kill();
      try {
        await this.#converge(group, limits);
      } catch (error) {
        // The cgroups that a container has left keep a group from gaining or losing its reserved cores.
        if (!(error instanceof UnsupportedLimitError) || this.#backend.unsupported(limits).length > 0) throw error;
        await group.destroy();
        this.#hold(undefined, {});
        return this.#create(limits);
      }
      return this.#hold(group, limits);
    });
  }

  /** Returns whether anything had to change. */
  update(wanted: () => Limits): Promise<boolean> {
    return this.#turns.run(async () => {
      if (!this.#group) return false;
      const limits = wanted();
      if (isDeepStrictEqual(limits, this.#limits)) return false;
      // A crash may have left the group half removed, which an update cannot mend.
      if (this.#inDoubt) await this.#mend(this.#group, limits);
      else {
        this.#inDoubt = true;
        await this.#group.update(liftingDropped(this.#limits, limits));
        this.#limits = limits;
        this.#inDoubt = false;
      }
      return true;
    });
  }

  /** Puts back the group, its limits and the main process, which `live` gives for as long as it lives. */
  repair(wanted: () => Limits, live: () => TaskProcess | undefined): Promise<Drift[]> {
    return this.#turns.run(async () => {
      if (!live()) return [];
      const group = this.#group ?? (await this.#create(wanted()));
      const drift = await this.#mend(group, this.#inDoubt ? wanted() : this.#limits);
      // A container that left its own cgroup would shed its device filter.
      if (live()?.ownCgroup) return drift;
      if (await bringBack(group, () => live()?.pid))
        drift.push({ limit: "the task", found: "elsewhere", restored: group.path });
      return drift;
    });
  }

  /** Runs `start` while no update can move the group, as a change of cores does. */
  admit<T>(start: (membership: Membership | undefined) => Promise<T>): Promise<T> {
    return this.#turns.run(() => start(this.#group?.membership));
  }

  destroy(): Promise<void> {
    return this.#turns.run(async () => {
      await this.#group?.destroy();
      this.#hold(undefined, {});
    });
  }

  /** Stops watching, and leaves the group as it is. */
  release(): void {
    this.#stopWatching?.();
  }

  /** A failed attempt may have left the group behind, which is then taken as it is. */
  async #create(limits: Limits): Promise<Cgroup> {
    let group: Cgroup;
    try {
      group = await this.#backend.create(this.#name, limits);
      this.#inDoubt = false;
    } catch (error) {
      if (errnoOf(error) !== "EEXIST") throw error;
      // Opening removes one that is too unfinished to use.
      group = (await this.#backend.open(this.#name)) ?? (await this.#backend.create(this.#name, limits));
      this.#inDoubt = true;
    }
    return this.#hold(group, limits);
  }

  /** Converges a group that is in use. One that had to be made anew is watched anew. */
  async #mend(group: Cgroup, limits: Limits): Promise<Drift[]> {
    const drift = await this.#converge(group, limits);
    if (drift.some(({ limit }) => limit === "cgroup")) this.#hold(group, this.#limits);
    return drift;
  }

  /** Leaves the group with `limits` and no others. */
  async #converge(group: Cgroup, limits: Limits): Promise<Drift[]> {
    const doubted = this.#inDoubt;
    const changes = limits !== this.#limits;
    this.#inDoubt ||= changes;
    const drift = await group.ensure(changes ? liftingDropped(this.#limits, limits) : limits);
    if (doubted) {
      drift.push(...(await group.ensure(liftingDropped(await group.limits(), limits))));
      // Some changes, and some kills, freeze the group for a moment.
      await group.thaw();
    }
    this.#limits = limits;
    this.#inDoubt = false;
    return drift;
  }

  #hold<T extends Cgroup | undefined>(group: T, limits: Limits): T {
    this.#group = group;
    this.#limits = limits;
    this.#stopWatching?.();
    const countsKills = this.#backend.unsupported({ memory: { maxBytes: "max" } }).length === 0;
    this.#stopWatching = countsKills ? group?.on("oomKill", this.#onOomKill) : undefined;
    return group;
  }
}

async function bringBack(group: Cgroup, livePid: () => number | undefined): Promise<boolean> {
  const members = await group.processes();
  const pid = livePid();
  if (pid === undefined || members.includes(pid)) return false;
  try {
    await group.addProcess(pid);
  } catch (error) {
    if (errnoOf(error) === "ESRCH") return false;
    throw error;
  }
  // A process that has just exited is in no list, before the move or after.
  return (await group.processes()).includes(pid);
}
