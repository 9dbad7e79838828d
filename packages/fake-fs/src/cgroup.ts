import type { Machine } from "./machine.ts";
import type { Process } from "./process.ts";

/** The controllers that work on threads, and so may share a cgroup with processes. */
export const THREADED_CONTROLLERS: readonly string[] = ["cpuset", "cpu", "perf_event", "pids"];

export class Hierarchy {
  readonly machine: Machine;
  /** 0 is the v2 hierarchy. */
  readonly id: number;
  readonly controllers: readonly string[];
  /** Mount options that are not controllers, such as `name=systemd`. */
  readonly flags: readonly string[];
  readonly root: Cgroup;

  constructor(machine: Machine, id: number, controllers: readonly string[], flags: readonly string[]) {
    this.machine = machine;
    this.id = id;
    this.controllers = controllers;
    this.flags = flags;
    this.root = new Cgroup(this, undefined, "", 0);
  }
}

export class Cgroup {
  readonly hierarchy: Hierarchy;
  readonly parent: Cgroup | undefined;
  name: string;
  readonly children = new Map<string, Cgroup>();
  readonly processes = new Set<Process>();
  readonly subtreeControl = new Set<string>();
  /** Each controller's settings, dropped when the controller is disabled. */
  readonly states = new Map<string, unknown>();
  /** Users by file name, or else by controller; `.` is the directory and `cgroup` the core files. */
  readonly owners = new Map<string, number>();
  /** Called after a change in or below this cgroup. */
  readonly watchers = new Set<() => void>();
  /** Itself, unless it is threaded. */
  domain: Cgroup = this;
  freezeRequested = false;
  removed = false;

  constructor(hierarchy: Hierarchy, parent: Cgroup | undefined, name: string, uid: number) {
    this.hierarchy = hierarchy;
    this.parent = parent;
    this.name = name;
    for (const key of [".", "cgroup", ...hierarchy.controllers]) this.owners.set(key, uid);
  }

  get machine(): Machine {
    return this.hierarchy.machine;
  }

  get isV2(): boolean {
    return this.hierarchy.id === 0;
  }

  get isThreaded(): boolean {
    return this.domain !== this;
  }

  get path(): string {
    return this.parent ? `${this.parent.parent ? this.parent.path : ""}/${this.name}` : "/";
  }

  get populated(): boolean {
    if (this.processes.size > 0) return true;
    for (const child of this.children.values()) if (child.populated) return true;
    return false;
  }

  /** Whether it or an ancestor is asked to freeze. */
  get freezing(): boolean {
    return this.freezeRequested || (this.parent?.freezing ?? false);
  }

  /** Whether the controller's files are here. */
  has(controller: string): boolean {
    if (!this.isV2 || !this.parent) return this.hierarchy.controllers.includes(controller);
    return (
      this.parent.subtreeControl.has(controller) && (!this.isThreaded || THREADED_CONTROLLERS.includes(controller))
    );
  }

  /** The cgroup whose settings for `controller` govern this one's processes. */
  governor(controller: string): Cgroup {
    return this.has(controller) || !this.parent ? this : this.parent.governor(controller);
  }

  /** Itself, then each ancestor up to the root. */
  lineage(): Cgroup[] {
    const lineage: Cgroup[] = [];
    for (let cgroup: Cgroup | undefined = this; cgroup; cgroup = cgroup.parent) lineage.push(cgroup);
    return lineage;
  }

  /** Itself and its descendants, parents first. */
  subtree(): Cgroup[] {
    return [this, ...[...this.children.values()].flatMap((child) => child.subtree())];
  }

  allProcesses(): Process[] {
    return this.subtree().flatMap((cgroup) => [...cgroup.processes]);
  }

  isWithin(ancestor: Cgroup): boolean {
    return this === ancestor || (this.parent?.isWithin(ancestor) ?? false);
  }

  changed(): void {
    for (const cgroup of this.lineage()) for (const watcher of cgroup.watchers) watcher();
  }
}

/** An accessor for what `owner`, a controller or a part of the core, keeps in each cgroup. */
export function defineState<T>(owner: string, initial: (cgroup: Cgroup) => T): (cgroup: Cgroup) => T {
  return (cgroup) => {
    if (!cgroup.states.has(owner)) cgroup.states.set(owner, initial(cgroup));
    return cgroup.states.get(owner) as T;
  };
}
