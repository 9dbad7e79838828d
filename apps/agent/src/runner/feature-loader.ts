import type { Release } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import type { JobFeatures, Task } from "@cgwarden/jobspec";
import { UserError } from "../model/errors.ts";
import type { Driver, DriverCapabilities, DriverEntry } from "../ports/driver.ts";
import type { FeatureContext } from "../ports/feature-context.ts";
import type { Features } from "../ports/features.ts";
import type { AllocationScope, HookEntry, TaskScope } from "../ports/hook.ts";
import { Listeners } from "../util/listeners.ts";
import { jobFeaturesOf } from "./job-features.ts";

type HookMaker<Scope extends AllocationScope> = Awaited<ReturnType<HookEntry<Scope>["load"]>>;

/** Finds drivers and hooks in the table, and loads each once, when it is first wanted. */
export class FeatureLoader {
  readonly table: Features;
  /** All of them, in order. */
  readonly taskHooks: readonly HookEntry<TaskScope>[];
  readonly supported: JobFeatures;
  readonly context: FeatureContext;
  /** From every driver that is loaded. */
  readonly notices = new Listeners<[runId: string, message: string]>();
  readonly #drivers = new Map<unknown, Promise<Driver>>();
  readonly #loaded: Driver[] = [];
  readonly #hooks = new Map<unknown, Promise<unknown>>();
  readonly #subscriptions: Release[] = [];

  constructor(table: Features, context: FeatureContext) {
    this.table = table;
    this.taskHooks = [...table.taskHooks.beforeCgroup, ...table.taskHooks.afterCgroup];
    this.supported = jobFeaturesOf(table);
    this.context = context;
  }

  driverEntry(task: Task): DriverEntry {
    const entry = this.#find(task);
    if (entry) return entry;
    throw new UserError(`this agent has no driver ${JSON.stringify(task.Driver)}`);
  }

  /** Servers can send a task of a driver that the table lacks. It is refused, and meanwhile claims nothing. */
  capabilities(task: Task): DriverCapabilities {
    return this.#find(task)?.capabilities ?? { filesystem: "host" };
  }

  skipsCgroups(task: Task): boolean {
    return this.#find(task)?.skipsCgroups?.(this.context, task) ?? false;
  }

  driver(entry: DriverEntry): Promise<Driver> {
    return once(this.#drivers, entry.load, `the ${entry.name} driver`, async () => {
      const driver = await entry.load(this.context);
      this.#subscriptions.push(driver.onNotice((...notice) => this.notices.notify(...notice)));
      this.#loaded.push(driver);
      return driver;
    });
  }

  hook<Scope extends AllocationScope>(entry: HookEntry<Scope>): Promise<HookMaker<Scope>> {
    const loading = once(this.#hooks, entry, `the ${entry.name} hook`, () => entry.load(this.context));
    return loading as Promise<HookMaker<Scope>>;
  }

  /** After a restore: has the drivers forget each ended run that is not in `ids`. */
  async retain(ids: ReadonlySet<string>): Promise<void> {
    for (const entry of this.table.drivers) if (entry.loadsAtStart?.(this.context)) await this.driver(entry);
    for (const driver of this.#drivers.values()) await (await driver).retain(ids);
  }

  /** Resolves once the runs that are outside our cgroups keep to the shared cores. */
  async followCores(): Promise<void> {
    await Promise.all(this.#loaded.map((driver) => driver.followCores?.()));
  }

  async close(): Promise<void> {
    for (const release of this.#subscriptions.splice(0)) release();
    await Promise.all(this.#loaded.splice(0).map((driver) => driver.close?.()));
  }

  #find({ Driver }: Task): DriverEntry | undefined {
    return this.table.drivers.find(({ name }) => name === Driver);
  }
}

/** A failure is not kept, so the next caller tries again. */
function once<T>(cache: Map<unknown, Promise<T>>, key: unknown, what: string, load: () => Promise<T>): Promise<T> {
  const loading =
    cache.get(key) ??
    load().catch((error: unknown) => {
      cache.delete(key);
      if (errnoOf(error) !== "ERR_MODULE_NOT_FOUND") throw error;
      const message = `cannot load ${what}: cgwarden's files have changed since the agent started. Restart the agent`;
      throw new UserError(message, { cause: error });
    });
  cache.set(key, loading);
  return loading;
}
