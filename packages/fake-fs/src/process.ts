import type { Release } from "@cgwarden/core";
import type { Cgroup, Hierarchy } from "./cgroup.ts";
import { checkCanJoin } from "./controllers/membership.ts";
import { uncharge } from "./controllers/memory-charge.ts";
import { checkRoomForFork } from "./controllers/pids.ts";
import { fail, Refusal } from "./errno.ts";
import type { Machine } from "./machine.ts";
import type { ExitStatus, SpawnOptions } from "./types.ts";

const HARMLESS_SIGNALS = ["SIGCHLD", "SIGCONT", "SIGURG", "SIGWINCH", "SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU"];
const STORM_SIZE = 200;

export class Process {
  readonly machine: Machine;
  readonly pid: number;
  readonly uid: number;
  readonly parent: Process | undefined;
  readonly options: SpawnOptions;
  readonly startTime: number;
  readonly signals: NodeJS.Signals[] = [];
  readonly charges = new Map<Cgroup, { anonBytes: number; swapBytes: number }>();
  /** What dies with it: locks, watches, timers and descriptors. */
  readonly resources = new Set<Release>();
  /** The roots of its cgroup namespace, if it has one. */
  namespace: ReadonlyMap<Hierarchy, Cgroup> | undefined;
  readOnlyMounts = false;
  frozen = false;
  oomKilled = false;
  status: ExitStatus | undefined;
  readonly #cgroups = new Map<Hierarchy, Cgroup>();
  readonly #children = new Set<Process>();
  /** How it is going to end. */
  #fate: ExitStatus | undefined;
  #cancelFreeze: Release | undefined;

  /** Starts where `parent` is, except in the hierarchies of `destinations`. */
  constructor(machine: Machine, parent: Process | undefined, options: SpawnOptions, destinations: Cgroup[] = []) {
    for (const destination of destinations) checkCanJoin(destination);
    if (options.pid !== undefined && machine.processes.has(options.pid)) fail("EEXIST");
    while (machine.processes.has(machine.lastPid + 1)) machine.lastPid++;
    this.machine = machine;
    this.pid = options.pid ?? ++machine.lastPid;
    this.uid = options.uid ?? 0;
    this.parent = parent;
    this.options = options;
    this.startTime = machine.clock.now();
    machine.processes.set(this.pid, this);
    if (parent) parent.#children.add(this);
    if (options.forkStorm) machine.forkStorms.add(this);
    for (const hierarchy of machine.hierarchies) {
      const destination = destinations.find((cgroup) => cgroup.hierarchy === hierarchy);
      const cgroup = destination ?? parent?.cgroupIn(hierarchy) ?? hierarchy.root;
      this.#cgroups.set(hierarchy, cgroup);
      cgroup.processes.add(this);
    }
    this.followFreezer();
    this.#announce();
  }

  /** Whether it can still do anything. */
  get running(): boolean {
    return !this.status && !this.#fate && !this.frozen;
  }

  cgroupIn(hierarchy: Hierarchy): Cgroup {
    return this.#cgroups.get(hierarchy) ?? hierarchy.root;
  }

  governor(controller: string): Cgroup {
    return this.cgroupIn(this.machine.hierarchyOf(controller)).governor(controller);
  }

  namespaceRoot(hierarchy: Hierarchy): Cgroup {
    return this.namespace?.get(hierarchy) ?? hierarchy.root;
  }

  /** Ties `release` to this process's life, and returns a way to run it sooner. */
  own(release: Release): Release {
    const once = (): void => {
      if (this.resources.delete(once)) release();
    };
    this.resources.add(once);
    return once;
  }

  moveTo(destination: Cgroup): void {
    const source = this.cgroupIn(destination.hierarchy);
    source.processes.delete(this);
    destination.processes.add(this);
    this.#cgroups.set(destination.hierarchy, destination);
    this.followFreezer();
    source.changed();
    destination.changed();
  }

  fork(options: SpawnOptions = {}): Process {
    checkRoomForFork(this.governor("pids"));
    return new Process(this.machine, this, { ...this.options, pid: undefined, forkStorm: false, ...options });
  }

  /** One step of a fork storm. */
  breed(): void {
    try {
      if (this.running && this.#children.size < STORM_SIZE) this.fork();
    } catch (thrown) {
      // At `pids.max` a storm just tries again.
      if (!(thrown instanceof Refusal)) throw thrown;
    }
  }

  receive(signal: NodeJS.Signals): void {
    if (this.status) return;
    this.signals.push(signal);
    const ignored = HARMLESS_SIGNALS.includes(signal) || this.options.ignoredSignals?.includes(signal);
    if (this.pid === 1 || (ignored && signal !== "SIGKILL")) return;
    if (this.#fate && (signal !== "SIGKILL" || this.#fate.signal === signal)) return;
    this.#fate = { signal };
    this.#dieSoon();
  }

  /** A frozen process gets to its `exit()` only once it is thawed. */
  exit(code: number): void {
    if (this.status || this.#fate) return;
    if (this.frozen) this.#fate = { code };
    else this.die({ code });
  }

  followFreezer(): void {
    const wanted = [...this.#cgroups.values()].some((cgroup) => cgroup.freezing);
    if (!wanted) {
      this.#cancelFreeze?.();
      this.#cancelFreeze = undefined;
      this.frozen = false;
    } else if (!this.options.freezeDelayMs) {
      this.frozen = true;
    } else if (Number.isFinite(this.options.freezeDelayMs)) {
      this.#cancelFreeze ??= this.machine.clock.after(this.options.freezeDelayMs, () => {
        this.frozen = true;
        this.#announce();
      });
    }
    if (this.#fate) this.#dieSoon();
  }

  die(status: ExitStatus): void {
    if (this.status) return;
    this.status = status;
    this.frozen = false;
    this.#cancelFreeze?.();
    this.machine.processes.delete(this.pid);
    this.machine.forkStorms.delete(this);
    if (this.parent) this.parent.#children.delete(this);
    uncharge(this);
    for (const cgroup of this.#cgroups.values()) cgroup.processes.delete(this);
    for (const release of this.resources) release();
    this.#announce();
  }

  /** v2's freezer lets a fatal signal through; v1's holds even SIGKILL until the thaw. */
  #isHeld(): boolean {
    if (!this.frozen) return false;
    return !this.#fate?.signal || [...this.#cgroups.values()].some((cgroup) => !cgroup.isV2 && cgroup.freezing);
  }

  #dieSoon(): void {
    if (this.#isHeld()) return;
    const die = (): void => this.#fate && this.die(this.#fate);
    const { exitDelayMs = 0 } = this.options;
    if (exitDelayMs === 0) queueMicrotask(die);
    else if (Number.isFinite(exitDelayMs)) this.machine.clock.after(exitDelayMs, die);
  }

  #announce(): void {
    for (const cgroup of this.#cgroups.values()) cgroup.changed();
  }
}
