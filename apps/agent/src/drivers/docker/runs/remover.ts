import { sleep } from "@cgwarden/core";
import { messageOf, PassingError } from "../../../model/errors.ts";
import { Latch } from "../../../util/latch.ts";
import { waitUpTo } from "../../../util/waiting.ts";
import { NODE_LABEL, RUN_LABEL } from "../spec/names.ts";
import { listContainers, removeContainer } from "./inspect.ts";
import type { DriverParts } from "./parts.ts";
import type { RunFile } from "./run-file.ts";

const LONGEST_RETRY_MS = 5000;
const PATIENCE_MS = 60_000;
const SETTLE_MS = 20_000;

interface Removal {
  readonly name: string | undefined;
  /** The first attempt has ended, one way or the other. */
  readonly tried: Promise<void>;
  readonly done: Promise<void>;
}

/** Removes the containers of runs that are over, trying until the engine is there to do it. */
export class Remover {
  readonly #parts: DriverParts;
  readonly #pending = new Map<string, Removal>();

  constructor(parts: DriverParts) {
    this.#parts = parts;
  }

  has(run: string): boolean {
    return this.#pending.has(run);
  }

  /** Resolves after the first attempt. With `keep`, only the run is forgotten. `after` is what must end first. */
  remove(file: RunFile, { keep = false, after }: { keep?: boolean; after?: Promise<unknown> } = {}): Promise<void> {
    const tried = new Latch();
    const removal = this.#pending.get(file.id) ?? {
      name: file.state.name,
      tried: tried.promise,
      done: Promise.resolve(after)
        .then(() => this.#persist(file, keep, tried))
        .finally(() => this.#pending.delete(file.id)),
    };
    this.#pending.set(file.id, removal);
    return removal.tried;
  }

  /** Before a start: resolves once no earlier container has the run's id or name. */
  async clearWay(run: string, name: string, signal: AbortSignal | undefined): Promise<void> {
    const inTheWay = (): Removal[] =>
      [...this.#pending].flatMap(([id, it]) => (id === run || it.name === name ? [it] : []));
    if (inTheWay().length > 0)
      await waitUpTo(this.#parts.clock, PATIENCE_MS, Promise.all(inTheWay().map(({ done }) => done)), signal);
    signal?.throwIfAborted();
    if (inTheWay().length > 0)
      throw new PassingError(`${this.#parts.engine.name} has not yet removed the earlier container ${name}`);
  }

  /** Waits for the attempts that are under way, and leaves the rest to the next agent. */
  async settle(): Promise<void> {
    await waitUpTo(this.#parts.clock, SETTLE_MS, Promise.all([...this.#pending.values()].map(({ tried }) => tried)));
  }

  /** Removes the live containers with this node's label that no run accounts for, as after a create that came late. */
  async sweep(isKnown: (run: string) => boolean): Promise<void> {
    const { engine, plugin, node, clock, warn } = this.#parts;
    for (const { Id, Created, State, Labels } of await listContainers(engine, { [NODE_LABEL]: node.ID })) {
      const run = Labels[RUN_LABEL] ?? "";
      const isKept = State === "exited" && !plugin.gc.containers;
      if (
        isKept ||
        isKnown(run) ||
        this.has(run) ||
        clock.wallTime(clock.now()) - Created * 1000 < plugin.gc.danglingGraceMs
      )
        continue;
      warn(
        `the container ${Id} of ${run} belongs to no task; ${plugin.gc.danglingDryRun ? "dry_run leaves it" : "removing it"}`,
      );
      if (!plugin.gc.danglingDryRun) await removeContainer(engine, Id);
    }
  }

  async #persist(file: RunFile, keep: boolean, tried: Latch): Promise<void> {
    const { engine, node, clock, closed, warn } = this.#parts;
    let reported: string | undefined;
    for (let delayMs = 250; !closed.aborted; delayMs = Math.min(2 * delayMs, LONGEST_RETRY_MS)) {
      try {
        const { container } = file.state;
        const labels = { [NODE_LABEL]: node.ID, [RUN_LABEL]: file.id };
        const found = keep ? [] : container ? [{ Id: container }] : await listContainers(engine, labels);
        for (const { Id } of found) await removeContainer(engine, Id);
        file.remove();
        break;
      } catch (error) {
        if (messageOf(error) !== reported && !closed.aborted) warn(`${file.id}: ${messageOf(error)}; trying again`);
        reported = messageOf(error);
      }
      tried.open();
      await sleep(clock, delayMs, closed);
    }
    tried.open();
  }
}
