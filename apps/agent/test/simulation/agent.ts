import { migrateCgroups, openCgroups } from "@cgwarden/cgroups";
import { type CgroupBackend, type Clock, KernelError, type KernelPorts, parseCpuSet, sleep } from "@cgwarden/core";
import type { FakeClient } from "@cgwarden/fake-fs";
import { openLocal } from "../../src/control/local/control-plane.ts";
import { testNode } from "../../src/control/local/test/harness.ts";
import type { Allocation } from "../../src/model/allocation.ts";
import { messageOf } from "../../src/model/errors.ts";
import { type NodeParts, startNode } from "../../src/node/start-node.ts";
import type { AllocationFolders } from "../../src/ports/folders.ts";
import type { NodeRunner } from "../../src/ports/node-runner.ts";
import type { Scheduler } from "../../src/ports/scheduler.ts";
import type { Store } from "../../src/ports/store.ts";
import type { TaskHost, TaskLaunch, TaskProcess } from "../../src/ports/task-host.ts";
import { noEngines } from "../support/no-engines.ts";
import { featuresWithHooks } from "./hooks.ts";
import { checkEvent, checkStart } from "./invariants.ts";
import { PARENT, type World } from "./world.ts";

/** A virtual clock does not wait for an `import()`. */
await import("../../src/hooks/sticky-disk/hook.ts");
await import("../../src/model/calendar.ts");

const never = (): Promise<never> => new Promise(() => {});

export interface Parts {
  readonly cgroups: CgroupBackend;
  readonly runner: NodeRunner;
  readonly scheduler: Scheduler;
  readonly clock: Clock;
  close(): Promise<void>;
}

/** One round of what the service does every few seconds. Its own loop is paced by real CPU time. */
export async function upkeep({ runner, cgroups }: Parts): Promise<void> {
  await runner.repairDrift();
  await cgroups.removeStale();
}

/**
 * One life of the agent. JavaScript cannot be stopped mid-call, so after a crash its code runs on, but no timer fires,
 * the kernel refuses it, and the disk and the keeper never answer.
 */
export class Agent {
  readonly client: FakeClient;
  /** Set once it has started. */
  parts: Parts | undefined;
  /** Why it did not. */
  failure: string | undefined;
  readonly #world: World;
  #writesLeft = Number.POSITIVE_INFINITY;
  #disk: Promise<unknown> = Promise.resolve();

  constructor(world: World) {
    this.#world = world;
    this.client = world.kernel.connect();
    void this.client.process.exited.then(() => world.note("the agent is dead"));
  }

  get alive(): boolean {
    return this.client.process.alive;
  }

  crash(): void {
    this.client.crash();
  }

  /** Counts what reaches the store, the folders and the keeper, and each call of a hook. */
  crashAfterOtherWrites(count: number): void {
    this.#writesLeft = count;
  }

  /** As the service does it, `cores` being new to the tree perhaps. A failure ends the agent. */
  async start(cores: string): Promise<void> {
    const world = this.#world;
    try {
      const options = { ports: this.#ports(), parent: PARENT, cores };
      await migrateCgroups(options);
      const cgroups = await openCgroups(options);
      world.haveCoresChanged ||= cores !== world.cores;
      world.cores = cores;
      this.parts = await this.#assemble(cgroups, cores);
      world.note("the agent has started");
    } catch (error) {
      this.failure = messageOf(error);
      if (this.alive) world.note(`the agent cannot start: ${this.failure}`);
      this.crash();
    }
  }

  async stop(): Promise<void> {
    const { parts } = this;
    this.parts = undefined;
    await parts?.close();
    // An injected errno may hit the tidying of the folders, which comes after all is let go.
    await parts?.cgroups.close().catch((error) => {
      if (!(error instanceof KernelError)) throw error;
      this.#world.note(`the agent exits with: ${error.message}`);
    });
  }

  async #assemble(cgroups: CgroupBackend, cores: string): Promise<Parts> {
    const world = this.#world;
    const { clock } = this.client.ports;
    const { fraction: random, uuid: newId } = world.dice;
    const warn = (problem: unknown) => this.alive && world.note(`warning: ${messageOf(problem)}`);
    const client = { ...noEngines.client, gcMaxAllocs: 3 };
    const parts: NodeParts = {
      machine: testNode({ cpuMHz: 12_000, memoryMB: 1200, totalCores: 6, reservableCores: parseCpuSet(cores) }),
      config: { ...noEngines, client, dataDir: "/data" },
      dev: true,
      features: world.hasHooks ? featuresWithHooks(world, (effect) => this.#outside(effect)) : undefined,
      enforcement: { cgroups, bestEffort: false },
      host: this.#keeper(),
      store: this.#store(),
      folders: this.#folders(),
      log: { debug() {}, info() {}, warn, error: warn },
      onEvent: ({ ID }, task, { Type, DisplayMessage }) => {
        if (this.alive) checkEvent(world, `${ID.slice(0, 8)}.${task} ${Type}: ${DisplayMessage}`);
      },
      surroundings: {
        clock: { after: clock.after, now: () => clock.now() + world.clockOffsetMs },
        monotonic: () => clock.now(),
        bootId: `${world.boots}`,
        ...{ birthOf: () => undefined, random, env: {}, isRoot: true },
      },
    };
    const node = await startNode(parts, async (context) => {
      const local = await openLocal(context, { random, newId });
      return { start: (runner) => local.start(this.#noting(runner)) };
    });
    return { ...node, cgroups };
  }

  #noting(runner: NodeRunner): NodeRunner {
    const { versions } = this.#world;
    const note = ({ ID, Job, Name, DesiredStatus }: Allocation): void => {
      if (!this.alive) return;
      this.#world.note(`${ID.slice(0, 8)} is ${Name} of version ${Job.Version} and should ${DesiredStatus}`);
      const known = versions.get(ID) ?? [];
      versions.set(ID, DesiredStatus === "run" ? [...known, Job] : [Job, ...known]);
    };
    return {
      ...runner,
      apply(allocation) {
        note(allocation);
        runner.apply(allocation);
      },
      restore(allocations) {
        allocations.forEach(note);
        return runner.restore(allocations);
      },
    };
  }

  async #delay(): Promise<void> {
    if (!this.alive) return never();
    const delayMs = this.#world.dice.of([0, 0, 0, 1, 3, 10]);
    if (delayMs > 0) await sleep(this.client.ports.clock, delayMs);
    if (!this.alive) return never();
  }

  /** A request that takes time to arrive and to be answered, and that the agent may not outlive. */
  async #outside<T>(effect: () => Promise<T>): Promise<T> {
    await this.#delay();
    const result = await effect();
    if (--this.#writesLeft <= 0) this.crash();
    await this.#delay();
    return result;
  }

  #ports(): KernelPorts {
    const { ports } = this.client;
    const writeBlocking = async (path: string, text: string): Promise<void> => {
      await this.#delay();
      ports.files.write(path, text);
    };
    return { ...ports, files: { ...ports.files, writeBlocking } };
  }

  #onDisk<T>(effect: () => Promise<T>): Promise<T> {
    const world = this.#world;
    return this.#outside(() => {
      const isFaulty = world.failingWrites > 0 && world.dice.oneIn(2);
      if (isFaulty) world.failingWrites--;
      const code = world.diskFull ? "ENOSPC" : isFaulty && "EIO";
      return code ? Promise.reject(Object.assign(new Error(`the disk says ${code}`), { code })) : effect();
    });
  }

  /** A stopped keeper takes its requests up when it is resumed, whether or not their sender still lives. */
  #atKeeper<T>(effect: () => Promise<T>): Promise<T> {
    const world = this.#world;
    const { keeper } = world;
    return this.#outside(async () => {
      if (world.keeperStall) await world.keeperStall.promise;
      return world.keeper === keeper ? effect() : never();
    });
  }

  #store(): Store {
    const { store, auditor } = this.#world;
    return {
      ...store,
      write: (changes) => {
        const text = JSON.stringify(changes);
        const commit = (): Promise<void> => {
          const stored = JSON.parse(text);
          auditor.audit(stored);
          return store.write(stored);
        };
        const written = this.#disk.then(() => this.#onDisk(commit));
        this.#disk = written.catch(() => {});
        return written;
      },
    };
  }

  #folders(): AllocationFolders {
    const { folders } = this.#world;
    return {
      ...folders,
      build: (...args) => this.#onDisk(() => folders.build(...args)),
      write: (...args) => this.#onDisk(() => folders.write(...args)),
      inherit: (...args) => this.#onDisk(() => folders.inherit(...args)),
      remove: (id) => this.#outside(() => folders.remove(id)),
    };
  }

  #keeper(): TaskHost {
    const world = this.#world;
    const { keeper } = world;
    const remote = (process: TaskProcess): TaskProcess => ({
      ...process,
      exited: process.exited.then((exit) =>
        Promise.resolve(world.keeperStall?.promise)
          .then(() => this.#delay())
          .then(() => exit),
      ),
      signal: (signal) => this.#atKeeper(() => process.signal(signal)),
      acknowledge: () => this.#atKeeper(() => process.acknowledge()),
      flushLogs: () => this.#delay(),
    });
    const start = async (launch: TaskLaunch): Promise<TaskProcess> => {
      const before = keeper.runs.length;
      const starting = keeper.start(launch);
      for (const run of keeper.runs.slice(before)) checkStart(world, run);
      return remote(await starting);
    };
    return {
      ...keeper,
      start: (launch) => this.#atKeeper(() => start(launch)),
      recover: (...args) => this.#atKeeper(() => keeper.recover(...args)).then((process) => process && remote(process)),
      retain: (ids) => this.#atKeeper(() => keeper.retain(ids)),
    };
  }
}
