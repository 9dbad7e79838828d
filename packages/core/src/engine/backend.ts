import type { Cgroup, CgroupBackend, CoreAssignment, UnsupportedLimit } from "../backend.ts";
import { sharedCores } from "../cores/choose.ts";
import type { CpuSet } from "../cpu-set.ts";
import { CgroupError } from "../errors.ts";
import { isGone } from "../kernel/cgroupfs.ts";
import type { Limits } from "../limits.ts";
import { unclaimedReservations } from "../migration/nomad-tasks.ts";
import { repairTree } from "../migration/set-up.ts";
import { checkGroupName } from "../names.ts";
import { admit, findUnsupported } from "./apply.ts";
import { type Built, buildGroup, holdDirectory, nameTaken } from "./build.ts";
import { Group, type Owner } from "./group.ts";
import type { Site } from "./layout.ts";
import { completeMove } from "./relocate.ts";
import type { Tree } from "./tree.ts";

/** A `CgroupBackend` over either version's dialect. */
export class Backend implements CgroupBackend {
  readonly version: 1 | 2;
  readonly parent: string;
  readonly #tree: Tree;
  readonly #owner: Owner;
  readonly #held = new Map<string, Group>();
  #closed = false;

  constructor(tree: Tree, parent: string, cores: CpuSet | undefined) {
    this.version = tree.layout.version;
    this.parent = parent;
    this.#tree = tree;
    this.#owner = { tree, repairTree: () => repairTree(tree, cores), forget: (name) => this.#held.delete(name) };
  }

  async create(name: string, limits: Limits = {}): Promise<Cgroup> {
    const tree = this.#tree;
    checkGroupName(name);
    admit(tree, limits);
    const build = (): Group => this.#hold(buildGroup(tree, name, limits), limits);
    const group = await this.#locked(() => {
      if (this.#held.has(name)) throw nameTaken(this.#held.get(name)?.path as string);
      try {
        return build();
      } catch (error) {
        // Something has tidied the tree away, or switched a controller off.
        if (!isGone(error) || tree.dialect.isPrepared()) throw error;
        return this.#owner.repairTree().then(build);
      }
    });
    if (limits.devices === undefined) return group;
    try {
      await group.update({ devices: limits.devices });
      return group;
    } catch (error) {
      await group.destroy();
      throw error;
    }
  }

  async open(name: string): Promise<Cgroup | undefined> {
    checkGroupName(name);
    const tree = this.#tree;
    return this.#locked(async () => {
      const held = this.#held.get(name);
      if (held) return held;
      const directories = tree.layout.directoriesOf(name);
      const places = tree.layout.placesOf(name);
      if (places.length === 0 && !directories.some((it) => tree.layout.site(name, "pool").directories.includes(it))) {
        return undefined;
      }
      // Under the tree's lock nobody else can take it in between.
      holdDirectory(tree, directories[0] as string)();
      const site = await this.#settle(name);
      const release = holdDirectory(tree, site.directories.find((it) => tree.fs.exists(it)) as string);
      return this.#hold({ site, release, cores: undefined }, undefined);
    });
  }

  /** Where a group is, once a move that a crash cut short has been finished. */
  async #settle(name: string): Promise<Site> {
    const tree = this.#tree;
    const { layout } = tree;
    const places = layout.placesOf(name);
    // On v1 a flat cpuset is a leftover beside the real one, unless it is all that the group has.
    if (places.includes("flat") && (!layout.pooled || layout.plainParents.length === 0))
      return layout.site(name, "flat");
    const [first, second] = places.filter((place) => place !== "flat").map((place) => layout.site(name, place));
    if (!first) return layout.site(name, layout.defaultPlace);
    if (!second) return first;
    // A directory gets processes only once it has all its limits, so a populated one is safe to keep.
    const [kept, dropped] = tree.hasProcesses([first.placed as string]) ? [first, second] : [second, first];
    tree.ledger?.sync(tree.ledger.read());
    await completeMove(tree, dropped, kept);
    return kept;
  }

  #hold(built: Built, created: Limits | undefined): Group {
    const group = new Group(this.#owner, built, created);
    this.#held.set(group.name, group);
    return group;
  }

  async list(): Promise<string[]> {
    return this.#tree.layout.names();
  }

  unsupported(limits: Limits): UnsupportedLimit[] {
    return findUnsupported(this.#tree, limits);
  }

  async cores(): Promise<CoreAssignment | undefined> {
    const { ledger } = this.#tree;
    if (!ledger) return undefined;
    const { all, reserved } = await this.#locked(() => ledger.read());
    return { all, shared: sharedCores({ all, reserved }), reserved };
  }

  removeStale(): Promise<string[]> {
    const tree = this.#tree;
    const { fs, layout, ledger } = tree;
    return this.#locked(() => {
      const empty = [...this.#unheld()].filter(([, directories]) => !tree.hasProcesses(directories));
      const spared = unclaimedReservations(
        tree,
        empty.map(([name]) => name),
      );
      const removed = empty.filter(([name, directories]) => {
        return !spared.includes(name) && directories.toReversed().every((directory) => fs.tryRemove(directory));
      });
      if (ledger && fs.exists(layout.share)) ledger.sync(ledger.read());
      if (removed.length > 0) tree.dialect.protection?.recount();
      return removed.map(([name]) => name);
    });
  }

  listAbandoned(): Promise<string[]> {
    return this.#locked(() => {
      return [...this.#unheld()].flatMap(([name, directories]) => (this.#tree.hasProcesses(directories) ? name : []));
    });
  }

  #unheld(): Map<string, string[]> {
    const { layout } = this.#tree;
    const names = layout.names().filter((name) => !this.#held.has(name));
    const groups = names.map((name) => [name, layout.directoriesOf(name)] as const);
    return new Map(groups.filter(([, directories]) => !this.#tree.isHeld(directories)));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#tree.idle();
    await Promise.all([...this.#held.values()].map((group) => group.close()));
    this.#tree.dialect.devices.close();
  }

  #locked<T>(operation: () => T | Promise<T>): Promise<T> {
    if (this.#closed) return Promise.reject(new CgroupError(`the backend for ${this.parent} is closed; open it again`));
    return this.#tree.locked(operation);
  }
}
