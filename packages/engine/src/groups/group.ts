import {
  CgroupError,
  type CgroupEvent,
  type Drift,
  InvalidInputError,
  type Limits,
  type ManagedCgroup,
  type Membership,
  type PressureTrigger,
  type Release,
  type Stats,
} from "@cgwarden/core";
import { defined, mergeLimits, Serial } from "@cgwarden/core/util";
import { isGone } from "../kernel/cgroupfs.ts";
import { readNamedFile } from "../kernel/other-files.ts";
import type { Tree } from "../tree/tree.ts";
import { admit, planChange, withNodeMems, writeLive } from "./apply.ts";
import { Children } from "./children.ts";
import { plusEarlier } from "./earlier-totals.ts";
import { mend } from "./mend.ts";
import type { Position } from "./position.ts";
import { emptyGroup, removeGroup } from "./stop.ts";

type Ending = "destroyed" | "closed";

export class Group implements ManagedCgroup {
  readonly name: string;
  readonly #tree: Tree;
  readonly #position: Position;
  readonly #forget: () => void;
  readonly #operations = new Serial();
  /** All that this process has set, to bring back if the group is removed. */
  #applied: Limits;
  /** A reopened group may have directories and limits that this process does not know of. */
  readonly #reopened: boolean;
  #children: Children | undefined;
  #ended: Ending | undefined;

  constructor(tree: Tree, name: string, position: Position, created: Limits | undefined, forget: () => void) {
    this.name = name;
    this.#tree = tree;
    this.#position = position;
    this.#forget = forget;
    this.#applied = mergeLimits({}, created ?? {});
    this.#reopened = created === undefined;
  }

  /** Devices come last, outside the tree's lock. */
  async finishCreation({ devices }: Limits): Promise<this> {
    try {
      if (devices !== undefined) await this.update({ devices });
      return this;
    } catch (error) {
      // If it cannot go now, it is let go, to be reopened or removed as stale.
      await this.destroy().catch(() => this.close());
      throw error;
    }
  }

  get children(): Children {
    this.#children ??= new Children(this.#tree, {
      position: this.#position,
      run: (operation) => this.#run(operation),
      hold: (...child) => new Group(this.#tree, ...child),
    });
    return this.#children;
  }

  get path(): string {
    return this.#tree.dialect.path(this.#position.location);
  }

  get membership(): Membership {
    return this.#tree.dialect.membership(this.#position.location);
  }

  update(asked: Limits): Promise<void> {
    return this.#run(async () => {
      const tree = this.#tree;
      const limits = this.#admit(asked);
      // Planned twice: now, so that a refusal comes before any write, and again where the group ends up.
      planChange(tree, this.#position.location, limits);
      await this.#position.place(limits, this.#applied);
      const { location, protections } = this.#position;
      const changing = protections.filter(({ limit }) => limits.memory?.[limit] !== undefined);
      const before = changing.map((protection) => [protection, protection.of(location)] as const);
      try {
        await writeLive(tree, planChange(tree, location, limits));
      } finally {
        for (const [protection, bytes] of before)
          await tree.locked(() => protection.carry(location, protection.of(location) - bytes));
      }
      if (limits.devices !== undefined) await tree.dialect.devices.set(location, limits.devices, this.#applied.devices);
      this.#remember(limits);
    });
  }

  #admit(limits: Limits): Limits {
    admit(this.#tree, limits);
    this.#position.check(limits);
    return withNodeMems(limits, this.#applied);
  }

  limits(): Promise<Limits> {
    return this.#run(() => {
      const { dialect } = this.#tree;
      const { location } = this.#position;
      const devices = dialect.devices.read(location);
      return { ...dialect.readLimits(location), ...this.#position.readCores(), ...defined({ devices }) };
    });
  }

  ensure(asked: Limits): Promise<Drift[]> {
    return this.#run(async () => {
      const position = this.#position;
      const limits = this.#admit(asked);
      try {
        const moved = (await position.finishMove?.()) ?? [];
        if (this.#tree.dialect.isIntact(position.location)) return [...moved, ...(await this.#mend(limits))];
      } catch (error) {
        if (!isGone(error)) throw error;
      }
      const existed = position.location.directories.some((directory) => this.#tree.fs.exists(directory));
      this.#remember(limits);
      await position.rebuild(this.#applied);
      const mended = await this.#mend(this.#applied);
      const drift = { limit: "cgroup", found: existed ? "incomplete" : "missing", restored: this.path };
      return existed ? [drift, ...mended] : [drift];
    });
  }

  async #mend(limits: Limits): Promise<Drift[]> {
    const drift = await mend(this.#tree, this.#position, limits, this.#applied);
    this.#remember(limits);
    return drift;
  }

  /** Cores and a confinement exclude each other, as do a node and other mems, or idleness and a weight. The newer wins. */
  #remember(limits: Limits): void {
    const endsConfinement = limits.cores && this.#applied.cpuset?.cpus && limits.cpuset?.cpus === undefined;
    let base = endsConfinement ? mergeLimits(this.#applied, { cpuset: { cpus: "" } }) : this.#applied;
    if (limits.cpuset?.mems !== undefined) base = { ...base, numaNode: undefined };
    if (limits.cpu?.idle) base = { ...base, cpu: { ...base.cpu, weight: undefined } };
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
      this.#position.events.notePopulated();
    });
  }

  processes(): Promise<number[]> {
    return this.#run(() => this.#tree.fs.processes(this.#position.location.directories));
  }

  freeze(): Promise<void> {
    return this.#run(() => this.#tree.dialect.lifecycle.freeze(this.#position.location));
  }

  thaw(): Promise<void> {
    return this.#run(() => this.#tree.dialect.lifecycle.thaw(this.#position.location));
  }

  kill(): Promise<void> {
    if (this.#ended === "destroyed") return Promise.resolve();
    return this.#run(async () => {
      const { lifecycle } = this.#tree.dialect;
      const { location, events } = this.#position;
      events.flush();
      await emptyGroup(this.#tree, location);
      // Or the next process to join would stop at once.
      if (lifecycle.isFrozen(location)) lifecycle.thaw(location);
      events.flush();
    });
  }

  stats(): Promise<Stats> {
    return this.#run(() =>
      plusEarlier(this.#tree.dialect.stats(this.#position.location), this.#position.earlierTotals),
    );
  }

  oomKills(): Promise<number | undefined> {
    return this.#run(() => {
      const count = this.#tree.dialect.oomKills(this.#position.location);
      return count === undefined ? count : count + (this.#position.earlierTotals?.memory?.oomKills ?? 0);
    });
  }

  readFile(name: string): Promise<string> {
    const { fs, dialect } = this.#tree;
    return this.#run(() =>
      readNamedFile(fs, name, (controller) => dialect.directoryOf(this.#position.location, controller)),
    );
  }

  containerParent(): Promise<string | undefined> {
    return this.#run(() => this.#position.containerParent());
  }

  on(event: CgroupEvent, listener: () => void): Release {
    this.#refuseIfEnded();
    return this.#position.events.on(event, listener);
  }

  onPressure(trigger: PressureTrigger, listener: () => void): Release {
    this.#refuseIfEnded();
    return this.#position.events.onPressure(trigger, listener);
  }

  destroy(): Promise<void> {
    return this.#operations.run(() => {
      if (this.#ended === "destroyed") return undefined;
      this.#refuseIfEnded();
      const { location, events } = this.#position;
      const finish = this.#position.planRemoval(this.#reopened ? undefined : this.#applied, () =>
        this.#end("destroyed"),
      );
      return removeGroup(this.#tree, location, () => events.flush())?.then(finish) ?? finish();
    });
  }

  /** A group that was let go with its backend stays as it is. */
  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#ended) await this.destroy();
  }

  /** Lets go, once the operations that were asked for have run. */
  close(): Promise<void> {
    return this.#operations.run(() => (this.#ended ? undefined : this.#end("closed")));
  }

  #end(how: Ending): undefined {
    if (this.#children) for (const child of [...this.#children.held.values()]) child.#end(how);
    this.#ended = how;
    this.#position.release();
    this.#forget();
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
