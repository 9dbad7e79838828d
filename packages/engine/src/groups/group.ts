import {
  type Cgroup,
  CgroupError,
  type Drift,
  InvalidInputError,
  type Limits,
  type Membership,
  type Release,
  type Stats,
} from "@cgwarden/core";
import { defined, mergeLimits, Serial } from "@cgwarden/core/util";
import { isGone } from "../kernel/cgroupfs.ts";
import type { Setting } from "../kernel/settings.ts";
import type { Tree } from "../tree/tree.ts";
import { admit, describeDevices, findDrift, planChange, writeLive } from "./apply.ts";
import type { Built } from "./build.ts";
import { makeFlatCpuset } from "./container-parent.ts";
import { plusEarlier } from "./earlier-totals.ts";
import type { EventName } from "./events.ts";
import { emptyGroup, removeGroup } from "./stop.ts";
import { Tenancy } from "./tenancy.ts";

/** What a group needs of the backend that holds it. */
export interface Owner {
  readonly tree: Tree;
  /** Puts the parent back as it was opened. The caller holds the tree's lock. */
  repairTree(): Promise<void>;
  forget(name: string): void;
}

export class Group implements Cgroup {
  readonly name: string;
  readonly #owner: Owner;
  readonly #tree: Tree;
  readonly #tenancy: Tenancy;
  readonly #operations = new Serial();
  /** All that this process has set, to bring back if the group is removed. */
  #applied: Limits;
  /** A reopened group may have directories and limits that this process does not know of. */
  readonly #reopened: boolean;
  #holdsContainers = false;
  #ended: "destroyed" | "closed" | undefined;

  constructor(owner: Owner, built: Built, created: Limits | undefined) {
    this.name = built.location.name;
    this.#owner = owner;
    this.#tree = owner.tree;
    this.#tenancy = new Tenancy(owner.tree, built);
    this.#applied = mergeLimits({}, created ?? {});
    this.#reopened = created === undefined;
  }

  get path(): string {
    return this.#tree.dialect.path(this.#tenancy.location);
  }

  get membership(): Membership {
    return this.#tree.dialect.membership(this.#tenancy.location);
  }

  update(limits: Limits): Promise<void> {
    return this.#run(async () => {
      const tree = this.#tree;
      admit(tree, limits);
      // Planned twice: now, so that a refusal comes before any write, and again where the group ends up.
      planChange(tree, this.#tenancy.location, limits);
      await this.#tenancy.place(limits, this.#applied.devices);
      const { location } = this.#tenancy;
      const protection = limits.memory?.lowBytes === undefined ? undefined : tree.dialect.protection;
      const protectedBefore = protection?.of(location) ?? 0;
      try {
        await writeLive(tree, planChange(tree, location, limits));
      } finally {
        if (protection) await tree.locked(() => protection.carry(location, protection.of(location) - protectedBefore));
      }
      if (limits.devices !== undefined) await tree.dialect.devices.set(location, limits.devices, this.#applied.devices);
      this.#remember(limits);
    });
  }

  limits(): Promise<Limits> {
    return this.#run(() => {
      const { dialect } = this.#tree;
      const { location } = this.#tenancy;
      const devices = dialect.devices.read(location);
      return { ...dialect.readLimits(location), ...this.#tenancy.readCores(), ...defined({ devices }) };
    });
  }

  ensure(limits: Limits): Promise<Drift[]> {
    return this.#run(async () => {
      admit(this.#tree, limits);
      try {
        const moved = await this.#tenancy.finishMove();
        if (this.#tree.dialect.isIntact(this.#tenancy.location)) return [...moved, ...(await this.#mend(limits))];
      } catch (error) {
        if (!isGone(error)) throw error;
      }
      const existed = this.#tenancy.location.directories.some((directory) => this.#tree.fs.exists(directory));
      this.#remember(limits);
      await this.#tenancy.rebuild(this.#applied, () => this.#owner.repairTree());
      const mended = await this.#mend(this.#applied);
      const drift = { limit: "cgroup", found: existed ? "incomplete" : "missing", restored: this.path };
      return existed ? [drift, ...mended] : [drift];
    });
  }

  async #mend(limits: Limits): Promise<Drift[]> {
    const tree = this.#tree;
    const { devices, protection } = tree.dialect;
    const drift = this.#tenancy.coreDrift(limits);
    if (drift.length > 0 || limits.cpuset?.mems) await this.#tenancy.place(limits, this.#applied.devices);
    drift.push(...(await this.#tenancy.settleShare()));

    const { location } = this.#tenancy;
    const wrong = findDrift(tree, location, limits);
    if (wrong.length > 0) await writeLive(tree, wrong);
    const wasIgnored = ({ isAdvice, path, holds }: Setting): boolean =>
      isAdvice === true && !holds?.(tree.fs.read(path));
    drift.push(...wrong.flatMap((setting) => (wasIgnored(setting) ? [] : setting.drift)));
    if (protection && wrong.some(({ limit }) => limit === "memory.lowBytes"))
      await tree.locked(() => protection.recount());

    const found = limits.devices && devices.difference(location, limits.devices, this.#applied.devices);
    if (limits.devices && found !== undefined) {
      await devices.set(location, limits.devices, this.#applied.devices);
      drift.push({ limit: "devices", found, restored: describeDevices(limits.devices) });
    }
    this.#remember(limits);
    return drift;
  }

  /** Cores and a confinement exclude each other, so the newer one ends the older. */
  #remember(limits: Limits): void {
    const endsConfinement = limits.cores && this.#applied.cpuset?.cpus && limits.cpuset?.cpus === undefined;
    const base = endsConfinement ? mergeLimits(this.#applied, { cpuset: { cpus: "" } }) : this.#applied;
    this.#applied = mergeLimits(base, limits);
  }

  addProcess(pid: number): Promise<void> {
    return this.#run(async () => {
      // The kernel reads 0 as "the writer", which would move this very process.
      if (!Number.isSafeInteger(pid) || pid < 1) throw new InvalidInputError("pid", pid, "expected a number from 1 up");
      const { membership } = this;
      for (const directory of membership.version === 2 ? [membership.directory] : membership.directories) {
        await this.#tree.fs.writeBlocking(`${directory}/cgroup.procs`, String(pid));
      }
      this.#tenancy.events.notePopulated();
    });
  }

  processes(): Promise<number[]> {
    return this.#run(() => this.#tree.fs.processes(this.#tenancy.location.directories));
  }

  freeze(): Promise<void> {
    return this.#run(() => this.#tree.dialect.lifecycle.freeze(this.#tenancy.location));
  }

  thaw(): Promise<void> {
    return this.#run(() => this.#tree.dialect.lifecycle.thaw(this.#tenancy.location));
  }

  kill(): Promise<void> {
    if (this.#ended === "destroyed") return Promise.resolve();
    return this.#run(async () => {
      const { lifecycle } = this.#tree.dialect;
      const { location, events } = this.#tenancy;
      events.flush();
      await emptyGroup(this.#tree, location);
      // Or the next process to join would stop at once.
      if (lifecycle.isFrozen(location)) lifecycle.thaw(location);
      events.flush();
    });
  }

  stats(): Promise<Stats> {
    return this.#run(() => plusEarlier(this.#tree.dialect.stats(this.#tenancy.location), this.#tenancy.carried));
  }

  oomKills(): Promise<number | undefined> {
    return this.#run(() => {
      const count = this.#tree.dialect.oomKills(this.#tenancy.location);
      return count === undefined ? count : count + (this.#tenancy.carried?.memory?.oomKills ?? 0);
    });
  }

  containerParent(): Promise<string | undefined> {
    return this.#run(async () => {
      const tree = this.#tree;
      const path = tree.dialect.runtimePath(this.#tenancy.location);
      this.#holdsContainers ||= path !== undefined;
      if (path !== undefined && tree.layout.pooled) await tree.locked(() => makeFlatCpuset(tree, this.name));
      return path;
    });
  }

  on(event: EventName, listener: () => void): Release {
    if (event !== "oomKill" && event !== "empty") {
      throw new InvalidInputError("event", event, 'expected "oomKill" or "empty"');
    }
    this.#refuseIfEnded();
    return this.#tenancy.events.on(event, listener);
  }

  destroy(): Promise<void> {
    return this.#operations.run(() => {
      if (this.#ended === "destroyed") return undefined;
      this.#refuseIfEnded();
      const tree = this.#tree;
      const { location, events } = this.#tenancy;
      const isPlain =
        location.place === tree.layout.defaultPlace &&
        !this.#reopened &&
        !this.#holdsContainers &&
        !this.#applied.cpuset &&
        !this.#tenancy.wasReplaced;
      const protectedBytes =
        this.#reopened || this.#applied.memory?.lowBytes ? tree.dialect.protection?.of(location) : 0;
      const finish = (): Promise<void> | undefined => {
        if (isPlain && !protectedBytes) return this.#end("destroyed");
        return tree.locked(() => {
          this.#giveBack(protectedBytes ?? 0);
          this.#end("destroyed");
        });
      };
      return removeGroup(tree, location, () => events.flush())?.then(finish) ?? finish();
    });
  }

  /** Frees what the removed group had outside its own directories. */
  #giveBack(protectedBytes: number): void {
    const { fs, layout, ledger, dialect } = this.#tree;
    const { location } = this.#tenancy;
    const leftovers = layout.directoriesOf(this.name);
    // The name may have been taken again in the moment before the lock.
    if (!this.#tree.isHeld(leftovers))
      for (const directory of [...dialect.runtimeLeftovers(this.name), ...leftovers]) fs.remove(directory);
    if (!fs.exists(layout.share)) return;
    if (location.place === "reserve" || leftovers.length > 0) ledger?.sync(ledger.read());
    if (protectedBytes > 0) dialect.protection?.carry(location, -protectedBytes);
  }

  /** Lets go, once the operations that were asked for have run. */
  close(): Promise<void> {
    return this.#operations.run(() => (this.#ended ? undefined : this.#end("closed")));
  }

  #end(how: "destroyed" | "closed"): undefined {
    this.#ended = how;
    this.#tenancy.release();
    this.#owner.forget(this.name);
    return undefined;
  }

  #run<T>(operation: () => T | Promise<T>): Promise<T> {
    return this.#operations.run(() => {
      this.#refuseIfEnded();
      return operation();
    });
  }

  #refuseIfEnded(): void {
    if (this.#ended === "destroyed") throw new CgroupError(`the group ${this.name} was destroyed; create it again`);
    if (this.#ended) throw new CgroupError(`the group ${this.name} was let go when its backend closed`);
  }
}
