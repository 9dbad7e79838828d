import {
  type Budget,
  CgroupError,
  type CoreAssignment,
  type CpuSet,
  type Limits,
  type ManagedBackend,
  type ManagedCgroup,
  type UnsupportedLimit,
} from "@cgwarden/core";
import { sharedCores } from "../cores/choose.ts";
import { admit, findUnsupported, planChange, withNodeMems, writeLive } from "../groups/apply.ts";
import { type Built, buildGroup, holdDirectory, nameTaken } from "../groups/build.ts";
import { checkCeiling } from "../groups/ceiling.ts";
import { findGroup } from "../groups/find.ts";
import { Group } from "../groups/group.ts";
import { TopLevelPosition } from "../groups/top-level-position.ts";
import { removeUnusedFolders, repairTree } from "../migration/set-up.ts";
import { checkGroupName } from "../names.ts";
import { budgetOf } from "./budget.ts";
import type { Tree } from "./tree.ts";

export interface BackendSettings {
  readonly parent: string;
  readonly cores: CpuSet | undefined;
  /** Whether `share` and `reserve` stay when the last group and the backend have gone. */
  readonly keepsFolders: boolean;
}

/** A `CgroupBackend` over either version's dialect. */
export class Backend implements ManagedBackend {
  readonly version: 1 | 2;
  readonly parent: string;
  readonly budget: Budget;
  readonly #tree: Tree;
  readonly #cores: CpuSet | undefined;
  readonly #held = new Map<string, Group>();
  readonly #keepsFolders: boolean;
  #closed = false;

  constructor(tree: Tree, { parent, cores, keepsFolders }: BackendSettings) {
    this.#keepsFolders = keepsFolders;
    this.version = tree.layout.version;
    this.parent = parent;
    this.#tree = tree;
    this.#cores = cores;
    this.budget = budgetOf(tree, (operation) =>
      this.#locked(async () => {
        if (!tree.dialect.isPrepared()) await this.#repairTree();
        return operation();
      }),
    );
  }

  /** Puts the parent back as it was opened. The caller holds the tree's lock. */
  readonly #repairTree = async (): Promise<void> => {
    const tree = this.#tree;
    await repairTree(tree, this.#cores);
    await writeLive(tree, planChange(tree, tree.layout.top, tree.budget));
  };

  async create(name: string, asked: Limits = {}): Promise<ManagedCgroup> {
    const tree = this.#tree;
    checkGroupName(name);
    admit(tree, asked);
    checkCeiling(asked, tree.budget, "the budget");
    const limits = withNodeMems(asked);
    const build = (): Group => this.#hold(buildGroup(tree, name, limits), limits);
    const group = await this.#locked(() => {
      if (this.#held.has(name)) throw nameTaken(this.#held.get(name)?.path as string);
      try {
        return build();
      } catch (error) {
        // Something has tidied the tree away, or switched a controller off.
        if (tree.dialect.isPrepared()) throw error;
        return this.#repairTree().then(build);
      }
    });
    return limits.devices === undefined ? group : group.finishCreation(limits);
  }

  async open(name: string): Promise<ManagedCgroup | undefined> {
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
    const { name } = built.location;
    const position = new TopLevelPosition(this.#tree, built, this.#repairTree);
    const group = new Group(this.#tree, name, position, created, () => this.#held.delete(name));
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
      if (!fs.exists(layout.share)) await this.#repairTree();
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
      tree.recountProtections();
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

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #locked<T>(operation: () => T | Promise<T>): Promise<T> {
    if (this.#closed) return Promise.reject(new CgroupError(`the backend for ${this.parent} is closed; open it again`));
    return this.#tree.locked(operation);
  }
}
