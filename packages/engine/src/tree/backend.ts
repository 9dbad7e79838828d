import {
  type Cgroup,
  type CgroupBackend,
  CgroupError,
  type CoreAssignment,
  type CpuSet,
  type Limits,
  type UnsupportedLimit,
} from "@cgwarden/core";
import { sharedCores } from "../cores/choose.ts";
import { admit, findUnsupported } from "../groups/apply.ts";
import { type Built, buildGroup, holdDirectory, nameTaken } from "../groups/build.ts";
import { findGroup } from "../groups/find.ts";
import { Group, type Owner } from "../groups/group.ts";
import { removeUnusedFolders, repairTree } from "../migration/set-up.ts";
import { checkGroupName } from "../names.ts";
import type { Tree } from "./tree.ts";

export interface BackendSettings {
  readonly parent: string;
  readonly cores: CpuSet | undefined;
  /** Whether `share` and `reserve` stay when the last group and the backend have gone. */
  readonly keepsFolders: boolean;
}

/** A `CgroupBackend` over either version's dialect. */
export class Backend implements CgroupBackend {
  readonly version: 1 | 2;
  readonly parent: string;
  readonly #tree: Tree;
  readonly #owner: Owner;
  readonly #held = new Map<string, Group>();
  readonly #keepsFolders: boolean;
  #closed = false;

  constructor(tree: Tree, { parent, cores, keepsFolders }: BackendSettings) {
    this.#keepsFolders = keepsFolders;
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
        if (tree.dialect.isPrepared()) throw error;
        return this.#owner.repairTree().then(build);
      }
    });
    if (limits.devices === undefined) return group;
    try {
      await group.update({ devices: limits.devices });
      return group;
    } catch (error) {
      // If it cannot go now, it is let go, to be reopened or removed as stale.
      await group.destroy().catch(() => group.close());
      throw error;
    }
  }

  async open(name: string): Promise<Cgroup | undefined> {
    checkGroupName(name);
    const tree = this.#tree;
    return this.#locked(async () => {
      const held = this.#held.get(name);
      if (held) return held;
      const location = await findGroup(tree, name);
      if (!location) return undefined;
      const release = holdDirectory(tree, location.directories.find((it) => tree.fs.exists(it)) as string);
      return this.#hold({ location, release, cores: undefined }, undefined);
    });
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
    const { fs, layout, ledger } = this.#tree;
    if (!ledger) return undefined;
    const { all, reserved } = await this.#locked(async () => {
      if (!fs.exists(layout.share)) await this.#owner.repairTree();
      return ledger.read();
    });
    return { all, shared: sharedCores({ all, reserved }), reserved };
  }

  removeStale(): Promise<string[]> {
    const tree = this.#tree;
    const { fs, layout, ledger } = tree;
    return this.#locked(() => {
      const empty = [...this.#unheld()].filter(([, directories]) => !tree.hasProcesses(directories));
      const spared = tree.dialect.oldTree.unclaimedReservations(empty.map(([name]) => name));
      const removed = empty.filter(([name, directories]) => {
        const all = [...directories, ...tree.dialect.runtimeLeftovers(name)];
        return !spared.includes(name) && all.toReversed().every((directory) => fs.tryRemove(directory));
      });
      this.#removeOrphanMarkers();
      if (ledger && fs.exists(layout.share)) ledger.sync(ledger.read());
      // An owner that crashed may have left the sums short, even if no group is stale.
      tree.dialect.protection?.recount();
      return removed.map(([name]) => name);
    });
  }

  #removeOrphanMarkers(): void {
    const { fs, layout } = this.#tree;
    for (const folder of layout.splitParent ? [layout.confined, layout.adopted] : []) {
      const orphans = layout.namesIn(folder).filter((name) => layout.placesOf(name).length === 0);
      for (const name of orphans) fs.remove(layout.within(folder, name));
    }
  }

  listAbandoned(): Promise<string[]> {
    return this.#locked(() => {
      return [...this.#unheld()].flatMap(([name, directories]) => (this.#tree.hasProcesses(directories) ? name : []));
    });
  }

  #unheld(): Map<string, string[]> {
    const { fs, layout } = this.#tree;
    const names = layout.names().filter((name) => !this.#held.has(name));
    const groups = names.map((name) => [name, layout.directoriesOf(name)] as const);
    // An owner removes its group before it lets go, so one that is still there afterwards has no owner.
    const isUnheld = (directories: string[]): boolean =>
      !this.#tree.isHeld(directories) && directories.some((directory) => fs.exists(directory));
    return new Map(groups.filter(([, directories]) => isUnheld(directories)));
  }

  async close(): Promise<void> {
    const wasOpen = !this.#closed;
    this.#closed = true;
    await this.#tree.idle();
    await Promise.all([...this.#held.values()].map((group) => group.close()));
    this.#tree.dialect.devices.close();
    if (wasOpen && !this.#keepsFolders) removeUnusedFolders(this.#tree);
  }

  #locked<T>(operation: () => T | Promise<T>): Promise<T> {
    if (this.#closed) return Promise.reject(new CgroupError(`the backend for ${this.parent} is closed; open it again`));
    return this.#tree.locked(operation);
  }
}
