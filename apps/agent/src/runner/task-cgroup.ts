import { isDeepStrictEqual } from "node:util";
import type { Cgroup, CgroupBackend, Drift, Limits, Release } from "@cgwarden/core";
import { codeOf } from "../model/errors.ts";
import { liftingDropped } from "./limit-changes.ts";

/** The one owner of a task's cgroup. It lasts across restarts, so the task keeps its cores and its counters. */
export class TaskCgroup {
  readonly #backend: CgroupBackend;
  readonly #name: string;
  readonly #onOomKill: () => void;
  #group: Cgroup | undefined;
  #limits: Limits = {};
  #stopWatching: Release | undefined;
  #turn: Promise<unknown> = Promise.resolve();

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
    return this.#inTurn(async () => {
      if (!this.#group) this.#hold(await this.#backend.open(this.#name), limits);
    });
  }

  /** Before every start: the group exists, is empty, and has the limits wanted by now. */
  prepare(wanted: () => Limits): Promise<Cgroup> {
    return this.#inTurn(async () => {
      const limits = wanted();
      const existing = this.#group;
      if (!existing) return this.#hold(await this.#backend.create(this.#name, limits), limits);
      await existing.kill();
      await existing.ensure(liftingDropped(this.#limits, limits));
      return this.#hold(existing, limits);
    });
  }

  /** Returns whether anything had to change. */
  update(wanted: () => Limits): Promise<boolean> {
    return this.#inTurn(async () => {
      if (!this.#group) return false;
      const limits = wanted();
      if (isDeepStrictEqual(limits, this.#limits)) return false;
      await this.#group.update(liftingDropped(this.#limits, limits));
      this.#limits = limits;
      return true;
    });
  }

  /** Puts back the group, its limits and the main process, which `livePid` gives for as long as it lives. */
  repair(wanted: () => Limits, livePid: () => number | undefined): Promise<Drift[]> {
    return this.#inTurn(async () => {
      if (livePid() === undefined) return [];
      const group = this.#group ?? this.#hold(await this.#backend.create(this.#name, wanted()), wanted());
      const drift = await group.ensure(this.#limits);
      if (drift.some(({ limit }) => limit === "cgroup")) this.#hold(group, this.#limits);
      if (await bringBack(group, livePid)) drift.push({ limit: "the task", found: "elsewhere", restored: group.path });
      return drift;
    });
  }

  destroy(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#group?.destroy();
      this.#hold(undefined, {});
    });
  }

  /** Stops watching, and leaves the group as it is. */
  release(): void {
    this.#stopWatching?.();
  }

  #hold<T extends Cgroup | undefined>(group: T, limits: Limits): T {
    this.#group = group;
    this.#limits = limits;
    this.#stopWatching?.();
    const countsKills = this.#backend.unsupported({ memory: { maxBytes: "max" } }).length === 0;
    this.#stopWatching = countsKills ? group?.on("oomKill", this.#onOomKill) : undefined;
    return group;
  }

  #inTurn<T>(step: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(step, step);
    this.#turn = result;
    return result;
  }
}

async function bringBack(group: Cgroup, livePid: () => number | undefined): Promise<boolean> {
  const members = await group.processes();
  const pid = livePid();
  if (pid === undefined || members.includes(pid)) return false;
  try {
    await group.addProcess(pid);
  } catch (error) {
    if (codeOf(error) === "ESRCH") return false;
    throw error;
  }
  // A process that has just exited is in no list, before the move or after.
  return (await group.processes()).includes(pid);
}
