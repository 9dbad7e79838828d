import { setMaxListeners } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { type Clock, type Release, sleep } from "@cgwarden/core";
import type { ConsulConfig } from "../../config/consul-settings.ts";
import type { CheckWatcher, ConsulCheckState, ConsulService, ConsulServices } from "../../ports/consul.ts";
import type { Store } from "../../ports/store.ts";
import type { SetServices } from "../../ports/workloads.ts";
import { type EntryKey, Registrar } from "../registrar.ts";
import { ConsulClient, ConsulError, type ConsulRequest } from "./client.ts";

interface Parts {
  readonly config: ConsulConfig;
  readonly store: Store;
  readonly clock: Clock;
  warn(message: string): void;
}

/** A service as Consul's agent lists it. */
interface Listed extends Partial<Omit<ConsulService, "Name" | "Checks">> {
  readonly Service: string;
}

type Table<Row> = ReadonlyMap<string, Row>;

/** Consul's agent has no blocking query for its checks. */
const URGENT_LOOK_MS = 500;
/** A longer list is read less often, so that reading it takes no larger part of a core. */
const MS_PER_CHECK = 2;
const FULL_LOOK_MS = 5000;

/** Keeps our services in the Consul agent, puts back what it loses, and reads the results of their checks. */
export class AgentServices implements ConsulServices {
  readonly #clock: Clock;
  readonly #client: ConsulClient;
  readonly #registrar: Registrar<ConsulService>;
  readonly #watchers = new Set<CheckWatcher>();
  readonly #closed = new AbortController();
  /** What an earlier agent left, by namespace. It is read once for all that is restored. */
  readonly #inherited = new Map<string | undefined, Promise<[Table<Listed>, Table<ConsulCheckState>]>>();
  #isLooking = false;

  constructor({ config, ...parts }: Parts) {
    this.#clock = parts.clock;
    setMaxListeners(0, this.#closed.signal);
    this.#client = new ConsulClient(config);
    const catalog = { put: this.#put.bind(this), remove: this.#remove.bind(this) };
    this.#registrar = new Registrar<ConsulService>({ ...parts, table: "consul", catalog });
  }

  readonly set: SetServices<ConsulService> = (...change) => {
    const agreed = this.#registrar.set(...change);
    if (!this.#isLooking) void this.#keepLooking();
    return agreed;
  };

  watchChecks(watcher: CheckWatcher): Release {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  async reportCheck({ Name, Namespace }: ConsulService, checkId: string, body: ConsulCheckState): Promise<void> {
    const purpose = `report a check of the service "${Name}"`;
    await this.#call("PUT", `agent/check/update/${checkId}`, { purpose, body, query: { ns: Namespace } });
  }

  /** After the restore. */
  start(): void {
    this.#registrar.start();
  }

  async close(): Promise<void> {
    await this.#registrar.close();
    this.#closed.abort();
  }

  async #put(service: ConsulService, isInherited: boolean): Promise<void> {
    const { Name, Namespace } = service;
    // Registering again would undo the tags that `enable_tag_override` lets others set.
    if (isInherited && isIntact(service, ...(await this.#readInherited(Namespace)))) return;
    const query = { "replace-existing-checks": "true", ns: Namespace };
    await this.#call("PUT", "agent/service/register", {
      purpose: `register the service "${Name}"`,
      body: service,
      query,
    });
  }

  async #remove({ ID, Namespace }: EntryKey): Promise<void> {
    const request = { purpose: `deregister the service ${ID}`, query: { ns: Namespace } };
    await this.#call("PUT", `agent/service/deregister/${encodeURIComponent(ID)}`, request).catch((error: unknown) => {
      // Older releases answer 500 for a service that they lack. One that refuses a namespace has nothing in it.
      const status = error instanceof ConsulError ? error.status : undefined;
      if (status !== 404 && !(status === 400 && Namespace) && !/Unknown service/.test(`${error}`)) throw error;
    });
  }

  #readInherited(namespace: string | undefined): Promise<[Table<Listed>, Table<ConsulCheckState>]> {
    const reading =
      this.#inherited.get(namespace) ??
      Promise.all([this.#list<Listed>("services", [namespace]), this.#list<ConsulCheckState>("checks", [namespace])]);
    this.#inherited.set(namespace, reading);
    reading.catch(() => this.#inherited.delete(namespace));
    return reading;
  }

  async #keepLooking(): Promise<void> {
    const { signal } = this.#closed;
    this.#isLooking = true;
    let checkCount = 0;
    for (let fullAtMs = this.#clock.now(); !signal.aborted && !this.#registrar.isEmpty; ) {
      await sleep(this.#clock, Math.min(FULL_LOOK_MS, URGENT_LOOK_MS + checkCount * MS_PER_CHECK), signal);
      const isFull = this.#clock.now() >= fullAtMs;
      if (signal.aborted || !(isFull || [...this.#watchers].some((watcher) => watcher.isUrgent()))) continue;
      if (isFull) fullAtMs = this.#clock.now() + FULL_LOOK_MS;
      const states = await this.#look(isFull).catch((error: unknown) => error as Error);
      if (!(states instanceof Error)) checkCount = states.size;
      if (!signal.aborted) for (const watcher of this.#watchers) watcher.onStates(states);
    }
    this.#isLooking = false;
  }

  async #look(isFull: boolean): Promise<Table<ConsulCheckState>> {
    // Only what was there before the question can be missed in the answer.
    const sent = new Set(this.#registrar.sent());
    const namespaces = new Set([...sent].map(({ Namespace }) => Namespace));
    const checks = await this.#list<ConsulCheckState>("checks", namespaces);
    if (!isFull) return checks;
    const services = await this.#list<Listed>("services", namespaces);
    this.#inherited.clear();
    this.#registrar.repair((service) => sent.has(service) && !isIntact(service, services, checks));
    return checks;
  }

  async #list<Row>(what: "services" | "checks", namespaces: Iterable<string | undefined>): Promise<Table<Row>> {
    const rows = new Map<string, Row>();
    for (const ns of namespaces) {
      const listed = await this.#call<Record<string, Row>>("GET", `agent/${what}`, {
        purpose: `read the ${what}`,
        query: { ns },
      });
      for (const [id, row] of Object.entries(listed ?? {})) rows.set(id, row);
    }
    return rows;
  }

  async #call<Reply>(method: "GET" | "PUT", path: string, request: ConsulRequest): Promise<Reply> {
    return (await this.#client.call<Reply>(method, path, { ...request, signal: this.#closed.signal })).value;
  }
}

/** Consul adds tagged addresses of its own, and others may add checks. */
function isIntact(wanted: ConsulService, services: Table<Listed>, checks: Table<ConsulCheckState>): boolean {
  const found = services.get(wanted.ID);
  if (!found || !wanted.Checks.every(({ CheckID }) => checks.has(CheckID))) return false;
  const compared = (service: Listed): unknown => [
    ...[service.Service, service.Address ?? "", service.Port ?? 0, { ...service.Meta }],
    ...[service.Weights ?? { Passing: 1, Warning: 1 }, Boolean(service.EnableTagOverride)],
    wanted.EnableTagOverride ? [] : (service.Tags ?? []),
    Object.keys(wanted.TaggedAddresses).map((name) => service.TaggedAddresses?.[name]),
  ];
  return isDeepStrictEqual(compared(found), compared({ ...wanted, Service: wanted.Name }));
}
