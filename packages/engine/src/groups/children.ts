import type { ChildCgroups, Limits, ManagedCgroup } from "@cgwarden/core";
import { checkGroupName } from "../names.ts";
import type { Tree } from "../tree/tree.ts";
import { admit, planNew, writeNew } from "./apply.ts";
import { nameTaken } from "./build.ts";
import { ChildPosition } from "./child-position.ts";
import type { Group } from "./group.ts";
import type { Position } from "./position.ts";

/** What the children need of the group that they are in. */
export interface ParentGroup {
  readonly position: Position;
  /** In turn with the group's other operations. */
  run<T>(operation: () => T | Promise<T>): Promise<T>;
  hold(name: string, position: Position, created: Limits | undefined, forget: () => void): Group;
}

export class Children implements ChildCgroups<ManagedCgroup> {
  readonly held = new Map<string, Group>();
  readonly #tree: Tree;
  readonly #parent: ParentGroup;

  constructor(tree: Tree, parent: ParentGroup) {
    this.#tree = tree;
    this.#parent = parent;
    parent.position.hasChildren = () => this.held.size > 0;
  }

  async create(name: string, limits: Limits = {}): Promise<ManagedCgroup> {
    checkGroupName(name);
    admit(this.#tree, limits);
    const group = await this.#parent.run(async () => this.#hold(name, await this.#build(name, limits), limits));
    return group.finishCreation(limits);
  }

  async #build(name: string, limits: Limits): Promise<Position> {
    const tree = this.#tree;
    const position = new ChildPosition(tree, this.#parent.position, name);
    const { location } = position;
    position.check(limits);
    if (this.held.has(name) || this.#exists(position)) throw nameTaken(tree.dialect.path(location));
    const settings = planNew(tree, location, limits);
    try {
      position.make(location.directories);
      await position.place(limits);
      writeNew(tree, settings);
      return position;
    } catch (error) {
      for (const directory of location.directories.toReversed()) tree.fs.remove(directory);
      position.tidyParent();
      throw error;
    }
  }

  async open(name: string): Promise<ManagedCgroup | undefined> {
    checkGroupName(name);
    return this.#parent.run(() => {
      const position = new ChildPosition(this.#tree, this.#parent.position, name);
      return this.held.get(name) ?? (this.#exists(position) ? this.#hold(name, position, undefined) : undefined);
    });
  }

  list(): Promise<string[]> {
    const { position, run } = this.#parent;
    return run(() => this.#tree.layout.namesIn(position.location.directories[0] as string).sort());
  }

  #exists({ location }: Position): boolean {
    return location.directories.some((directory) => this.#tree.fs.exists(directory));
  }

  #hold(name: string, position: Position, created: Limits | undefined): Group {
    const group = this.#parent.hold(name, position, created, () => this.held.delete(name));
    this.held.set(name, group);
    return group;
  }
}
