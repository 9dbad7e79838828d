import {
  createFakeKernel,
  createVirtualClock,
  type FakeKernel,
  type FakeKernelOptions,
  type FakeProcess,
} from "@cgwarden/fake-fs";
import type { Job } from "@cgwarden/jobspec";
import { createFakeFolders } from "../../src/allocdir/fake-folders.test-support.ts";
import { createFakeTaskHost, type FakeTaskHost } from "../../src/keeper/fake-host.test-support.ts";
import type { AllocationRecord } from "../../src/runner/state/record.ts";
import { createMemoryStore } from "../../src/store/memory-store.ts";
import type { Latch } from "../../src/util/latch.ts";
import type { Agent } from "./agent.ts";
import { Auditor } from "./auditor.ts";
import { Dice } from "./dice.ts";
import type { JobSketch } from "./jobs.ts";

export const PARENT = "nomad.slice";

const HOSTS: readonly FakeKernelOptions[] = [
  { layout: "v2", version: "6.1" },
  { layout: "v2", version: "6.12" },
  { layout: "v2", version: "5.10" },
  { layout: "systemd", version: "6.1" },
  { layout: "v1", version: "6.1" },
  { layout: "v1", version: "4.19" },
  { layout: "systemd-hybrid", version: "5.10" },
  { layout: "comount", version: "5.10" },
];

/** A process of a task: the one that the keeper started, or a descendant. */
export interface Member {
  readonly process: FakeProcess;
  readonly runId: string;
  readonly allocationId: string;
  readonly task: string;
  readonly isMain: boolean;
}

/** All that outlives an agent: the kernel, the keeper and the disk, and what the checks remember. */
export class World {
  readonly dice: Dice;
  readonly host: FakeKernelOptions;
  readonly clock = createVirtualClock({ start: 1_700_000_000_000 });
  readonly store = createMemoryStore();
  readonly folders = createFakeFolders();
  kernel: FakeKernel;
  keeper: FakeTaskHost;
  agent: Agent | undefined;
  /** The agent's `reservable_cores`. */
  cores = "0-5";
  haveCoresChanged = false;
  diskFull = false;
  /** How many of the coming writes to the disk fail. */
  failingWrites = 0;
  /** While the keeper is stopped. */
  keeperStall: Latch | undefined;
  /** What the host's clock has been set by. */
  clockOffsetMs = 0;
  boots = 1;
  /** The tasks, as events name them, that ran when the host went down and have not been heard of since. */
  readonly cutOffByReboot = new Set<string>();
  readonly faults: (() => void)[] = [];
  /** Once a keeper has died, a run that nobody recorded may rightly be started again. */
  keeperDied = false;
  /** Another program with a group under the same parent. */
  stranger: { readonly process: FakeProcess; leave(): Promise<void> } | undefined;
  members: Member[] = [];
  readonly runIds = new Set<string>();
  /** The last job sent under each id. */
  readonly sketches = new Map<string, JobSketch>();
  /** Jobs whose registration was acknowledged and that nobody has asked to stop since. */
  readonly acknowledged = new Set<string>();
  /** By allocation, each job that the runner was given, oldest first. */
  readonly versions = new Map<string, Job[]>();
  /** Cgroups that an outsider has changed, until the agent has looked for drift. */
  readonly tampered = new Set<string>();
  /** Whether the node has the hooks of `hooks.ts`, and what they have made and not yet stopped. */
  readonly hasHooks: boolean;
  readonly made = new Set<string>();
  readonly auditor: Auditor = new Auditor(this);
  readonly journal: string[] = [];
  readonly violations: string[] = [];
  readonly #startMs = this.clock.now();

  constructor(seed: number) {
    this.dice = new Dice(seed);
    this.hasHooks = seed % 2 === 1;
    this.host = this.dice.of(HOSTS);
    this.kernel = createFakeKernel({ ...this.host, cpus: 6, clock: this.clock });
    this.keeper = createFakeTaskHost(this.kernel);
  }

  get isV2(): boolean {
    return this.host.layout === "v2" || this.host.layout === "systemd";
  }

  living(): Member[] {
    this.members = this.members.filter(({ process }) => process.alive);
    return this.members;
  }

  note(text: string): void {
    this.journal.push(`${((this.clock.now() - this.#startMs) / 1000).toFixed(3).padStart(9)} ${text}`);
  }

  /** Only the first counts: the rest tend to follow from it. */
  violate(text: string): void {
    if (this.violations.push(text) === 1) this.note(`VIOLATION ${text}`);
  }

  setClock(byMs: number): void {
    this.clockOffsetMs += byMs;
    if (byMs < 0) this.auditor.isClockSetBack = true;
  }

  resumeKeeper(): void {
    this.keeperStall?.open();
    this.keeperStall = undefined;
  }

  heal(): void {
    this.diskFull = false;
    this.failingWrites = 0;
    this.resumeKeeper();
    for (const release of this.faults.splice(0)) release();
  }

  reboot(): void {
    for (const { allocationId, task, runId } of this.living()) {
      const stored = (this.store.get("runner", allocationId) as AllocationRecord | undefined)?.tasks;
      const isRecorded = stored?.some(({ name, run, live }) => name === task && live && runId.endsWith(`.${run}`));
      if (isRecorded) this.cutOffByReboot.add(`${allocationId.slice(0, 8)}.${task}`);
    }
    this.agent?.crash();
    this.heal();
    this.kernel = createFakeKernel({ ...this.host, cpus: 6, clock: this.clock });
    this.keeper = createFakeTaskHost(this.kernel);
    this.keeperDied = true;
    this.boots++;
    this.members = [];
    this.stranger = undefined;
    this.tampered.clear();
  }
}
