import { isDeepStrictEqual } from "node:util";
import { sleep } from "@cgwarden/core";
import { UserError } from "../model/errors.ts";
import type { DriverStatus, LocalNode } from "../model/local-node.ts";
import type { DriverEntry } from "../ports/driver.ts";
import type { FeatureContext } from "../ports/feature-context.ts";
import { Listeners } from "../util/listeners.ts";
import type { Log } from "../util/log.ts";
import { waitUpTo } from "../util/waiting.ts";
import type { Machine } from "./machine.ts";

const PROBE_EVERY_MS = 5000;
const NO_ANSWER_YET: DriverStatus = {
  healthy: false,
  description: "its engine has not answered yet",
  mayRecover: true,
};

/** Keeps the node's drivers, and the attributes that come from them, up to date. */
export class DriverHealth {
  readonly node: LocalNode;
  readonly changes = new Listeners<[]>();
  readonly #entries: readonly DriverEntry[];
  readonly #context: FeatureContext;
  readonly #log: Log;
  readonly #statuses: Record<string, DriverStatus>;
  readonly #closed = new AbortController();
  #attributes: Readonly<Record<string, string>>;
  readonly #ofProviders = { consul: {}, vault: {} };
  readonly #ofMachine: Readonly<Record<string, string>>;
  #isStarted = false;

  constructor(machine: Machine, entries: readonly DriverEntry[], context: FeatureContext, log: Log) {
    this.#entries = entries;
    this.#context = context;
    this.#log = log;
    this.#statuses = Object.fromEntries(entries.map(({ name }) => [name, NO_ANSWER_YET]));
    this.#attributes = this.#ofMachine = machine.Attributes;
    const node = { ...machine, drivers: this.#statuses };
    this.node = Object.defineProperty(node, "Attributes", { get: () => this.#attributes });
  }

  /** Waits for the first answers, but not longer than `patienceMs`. Throws if no driver can ever run a task. */
  async start(patienceMs: number): Promise<void> {
    const context = this.#context;
    const watched = this.#entries.filter((entry) => entry.isWatched?.(context));
    const firsts = this.#entries.map(async (entry) => {
      await this.#probe(entry);
      if (watched.includes(entry)) void this.#watch(entry);
    });
    context.host.stall?.changes.add(() => {
      for (const entry of this.#entries) if (!watched.includes(entry)) void this.#probe(entry);
    });
    await waitUpTo(context.clock, patienceMs, Promise.all(firsts));
    this.#isStarted = true;
    const statuses = Object.entries(this.#statuses);
    if (statuses.some(([, { healthy }]) => healthy)) return;
    const reasons = statuses.map(([name, { description }]) => `${name}: ${description}`).sort();
    const message =
      `No driver can run tasks (${reasons.join("; ")}). ` +
      'Enable raw_exec with plugin "raw_exec" { config { enabled = true } }, or use --dev.';
    if (watched.length === 0) throw new UserError(message);
    this.#log.warn(message);
  }

  note(provider: "consul" | "vault", attributes: Readonly<Record<string, string>>): void {
    this.#ofProviders[provider] = attributes;
    this.#gatherAttributes();
    if (this.#isStarted) this.changes.notify();
  }

  close(): void {
    this.#closed.abort();
  }

  async #watch(entry: DriverEntry): Promise<void> {
    const { signal } = this.#closed;
    while (!signal.aborted) {
      await sleep(this.#context.clock, PROBE_EVERY_MS, signal);
      if (!signal.aborted) await this.#probe(entry);
    }
  }

  async #probe(entry: DriverEntry): Promise<void> {
    const last = this.#statuses[entry.name];
    const found = await entry.probe(this.#context, last, this.#closed.signal);
    const detected = Boolean(last?.healthy || last?.detected);
    const status =
      found.healthy || !entry.isWatched?.(this.#context) ? found : { ...found, detected, mayRecover: true };
    if (this.#closed.signal.aborted || isDeepStrictEqual(status, last)) return;
    this.#statuses[entry.name] = status;
    this.#gatherAttributes();
    if (!this.#isStarted) return;
    const level = status.healthy || !status.detected ? "info" : "warn";
    this.#log[level]("a driver's health has changed", { driver: entry.name, health: status.description });
    this.changes.notify();
  }

  #gatherAttributes(): void {
    const ofDrivers = Object.entries(this.#statuses).flatMap(([name, { healthy, attributes = {} }]) =>
      healthy
        ? [
            [`driver.${name}`, "1"],
            ...Object.entries(attributes).map(([key, value]) => [`driver.${name}.${key}`, value]),
          ]
        : [],
    );
    const { consul, vault } = this.#ofProviders;
    this.#attributes = { ...this.#ofMachine, ...consul, ...vault, ...Object.fromEntries(ofDrivers) };
  }
}
