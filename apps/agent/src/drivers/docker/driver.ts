import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { type Release, sleep } from "@cgwarden/core";
import { messageOf, PassingError } from "../../model/errors.ts";
import { ownNetworkOf } from "../../model/networks.ts";
import type { Driver, RunSpec } from "../../ports/driver.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import { Listeners } from "../../util/listeners.ts";
import { createQueue, unlessAborted } from "../../util/waiting.ts";
import { Placer } from "./cgroup/placer.ts";
import type { ContainerConfig, EngineName } from "./config/container-config.ts";
import { Engine, EngineAway } from "./engine/engine.ts";
import { ImageCollector } from "./images/collector.ts";
import { Images } from "./images/images.ts";
import { Container } from "./runs/container.ts";
import { inspect } from "./runs/inspect.ts";
import { type LaunchParts, launch, noteStarted } from "./runs/launch.ts";
import { holderIdOf, NetworkHolders } from "./runs/network-holders.ts";
import { Remover } from "./runs/remover.ts";
import { RunFile } from "./runs/run-file.ts";
import { containerName } from "./spec/names.ts";

type Run = RunSpec<ContainerConfig>;

const STARTS_AT_ONCE = 8;
/** How long a restore waits for an engine. */
const RESTORE_PATIENCE_MS = 5000;

/** Runs tasks as containers of Docker or Podman. */
export class ContainerDriver implements Driver<ContainerConfig> {
  readonly #parts: LaunchParts;
  readonly #folder: string;
  readonly #collector: ImageCollector;
  readonly #images: Images;
  readonly #remover: Remover;
  readonly #containers = new Map<string, Container>();
  readonly #starting = new Map<string, Promise<Container>>();
  /** The starts that the engine is working on. */
  readonly #launches = new Map<RunFile, Promise<unknown>>();
  readonly #queue = createQueue(STARTS_AT_ONCE);
  readonly #notices = new Listeners<[run: string, message: string]>();
  readonly #closed = new AbortController();

  constructor(name: EngineName, context: FeatureContext) {
    const { clock, node, warn, onOutput } = context;
    const plugin = context.config[name];
    const closed = this.#closed.signal;
    setMaxListeners(0, closed);
    const engine = new Engine(name, plugin, closed);
    const notify = (run: string, message: string): void => this.#notices.notify(run, message);
    const common = { engine, plugin, clock, node, warn, onOutput, closed, notify };
    this.#folder = join(context.stateDir, name);
    this.#remover = new Remover(common);
    this.#parts = {
      ...common,
      placer: new Placer(engine, clock),
      holders: new NetworkHolders(common, this.#folder, this.#remover),
      isKept: (run) => this.#containers.has(run),
    };
    for (const file of RunFile.all(this.#folder)) if (file.state.isOver) void this.#remover.remove(file);
    this.#collector = new ImageCollector({
      ...this.#parts,
      path: join(this.#folder, "images.json"),
      settings: plugin.gc,
    });
    this.#images = new Images({ ...this.#parts, collector: this.#collector });
    if (plugin.gc.dangling) void this.#sweepNowAndThen();
  }

  async prepare(run: Run, signal: AbortSignal): Promise<void> {
    const letGo = (): void => void (this.#containers.has(run.id) || this.#collector.release(run.id));
    signal.addEventListener("abort", letGo);
    try {
      await unlessAborted(this.#collector.hold(run.id, run.config.image.name), signal);
      await this.#images.ensure(run, signal);
    } catch (error) {
      letGo();
      throw error;
    }
  }

  start(run: Run, signal?: AbortSignal): Promise<Container> {
    const starting =
      this.#starting.get(run.id) ??
      this.#start(run, signal).finally(() => {
        this.#starting.delete(run.id);
        void this.#releaseHolder(run);
      });
    this.#starting.set(run.id, starting);
    return starting;
  }

  async recover(run: Run, cgroupPids: readonly number[]): Promise<Container | undefined> {
    try {
      return await unlessAborted(this.#find(run), AbortSignal.timeout(RESTORE_PATIENCE_MS));
    } catch {
      // The last agent died in the start, and the engine cannot say how that went. If nothing runs, `start` asks again.
      const file = RunFile.find(this.#folder, run.id);
      if (!file || cgroupPids[0] === undefined) return undefined;
      file.save({ pid: cgroupPids[0] });
      return this.#adopt(run, file);
    }
  }

  async retain(ids: ReadonlySet<string>): Promise<void> {
    const holders = new Set([...this.#containers.keys()].filter((id) => ids.has(id)).map(holderIdOf));
    for (const file of RunFile.all(this.#folder)) {
      if (!ids.has(file.id) && !holders.has(file.id))
        void this.#remover.remove(file, { keep: this.#keepsContainers && file.state.pid !== undefined });
    }
    this.#collector.start();
  }

  onNotice(listener: (id: string, message: string) => void): Release {
    return this.#notices.add(listener);
  }

  async followCores(): Promise<void> {
    const underWay = [...this.#launches].flatMap(([file, ended]) => (file.state.where === "outside" ? [ended] : []));
    await Promise.allSettled(underWay);
    const outside = [...this.#containers.values()].filter(({ ownCgroup }) => ownCgroup === "outside");
    await Promise.all(outside.map((container) => container.updateLimits())).catch((error: unknown) => {
      throw new PassingError(`cannot keep a container to its cores: ${messageOf(error)}`, { cause: error });
    });
  }

  async close(): Promise<void> {
    this.#collector.close();
    await this.#remover.settle();
    this.#closed.abort();
  }

  get #keepsContainers(): boolean {
    return !this.#parts.plugin.gc.containers;
  }

  async #start(run: Run, signal: AbortSignal | undefined): Promise<Container> {
    try {
      const earlier = await this.#find(run);
      if (earlier) return earlier;
      await this.#remover.clearWay(run.id, containerName(run.placed.task.Name, run.placed.allocation.ID), signal);
      return await this.#queue(() => {
        signal?.throwIfAborted();
        const file = new RunFile(this.#folder, run.id);
        const launching = this.#launch(run, file).finally(() => this.#launches.delete(file));
        this.#launches.set(file, launching);
        return launching;
      });
    } catch (error) {
      this.#collector.release(run.id);
      throw error;
    }
  }

  async #launch(run: Run, file: RunFile): Promise<Container> {
    try {
      await launch(this.#parts, run, file);
    } catch (error) {
      // An agent that is letting go leaves the start for the next to find.
      if (file.state.name !== undefined && !this.#closed.signal.aborted) await this.#discard(file);
      throw error;
    }
    const container = this.#adopt(run, file);
    // It may have landed outside against the plan, or the cores may have changed meanwhile.
    if (container.ownCgroup === "outside")
      await container.updateLimits().catch((error: unknown) => this.#parts.notify(run.id, messageOf(error)));
    return container;
  }

  /** The run, if it has started. Only a start that was cut short makes this ask the engine. */
  async #find(run: Run): Promise<Container | undefined> {
    const known = this.#containers.get(run.id);
    const file = known || this.#remover.has(run.id) ? undefined : RunFile.find(this.#folder, run.id);
    if (!file) return known;
    if (file.state.pid === undefined) {
      const found = file.state.container ? await inspect(this.#parts.engine, file.state.container) : undefined;
      if (this.#containers.has(run.id)) return this.#containers.get(run.id);
      if (!found || ["created", "configured", "initialized"].includes(found.State.Status))
        return void this.#discard(file);
      noteStarted(file, found, run.config);
    }
    return this.#adopt(run, file);
  }

  #adopt(run: Run, file: RunFile): Container {
    const container = new Container(this.#parts, run, file, async (after) => {
      if (!this.#containers.delete(run.id)) return;
      await this.#remover.remove(file, { keep: this.#keepsContainers, after });
      this.#collector.release(run.id);
      await this.#releaseHolder(run);
    });
    this.#containers.set(run.id, container);
    void this.#collector.hold(run.id, run.config.image.name);
    return container;
  }

  /** Once no container of the run's allocation is left or starting. */
  async #releaseHolder({ id, placed }: Run): Promise<void> {
    if (!ownNetworkOf(placed.group) || this.#closed.signal.aborted) return;
    const isSibling = (other: string): boolean => holderIdOf(other) === holderIdOf(id);
    if (![...this.#containers.keys(), ...this.#starting.keys()].some(isSibling)) await this.#parts.holders.release(id);
  }

  #discard(file: RunFile): Promise<void> {
    try {
      file.save({ isOver: true });
    } catch (error) {
      this.#parts.warn(`${file.id}: ${messageOf(error)}`);
    }
    return this.#remover.remove(file);
  }

  async #sweepNowAndThen(): Promise<void> {
    const { clock, plugin, closed, warn } = this.#parts;
    const isKnown = (run: string): boolean => RunFile.find(this.#folder, run) !== undefined;
    while (true) {
      await sleep(clock, plugin.gc.danglingPeriodMs, closed);
      if (closed.aborted) return;
      await this.#remover
        .sweep(isKnown)
        .catch((error: unknown) => error instanceof EngineAway || closed.aborted || warn(messageOf(error)));
    }
  }
}
