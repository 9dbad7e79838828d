import { isDeepStrictEqual } from "node:util";
import type { Release } from "@cgwarden/core";
import { type JobRef, jobKey } from "../../model/scheduler-records.ts";
import type { ServiceRegistration } from "../../model/service.ts";
import type { ServiceCatalog } from "../../ports/workloads.ts";
import type { StreamEvent } from "../../wire/events.ts";
import { wireNode } from "../../wire/node.ts";
import type { ApiContext } from "../route.ts";
import { type JobRecords, jobEvents, readRecords } from "./job-events.ts";

type Reader = (events: readonly StreamEvent[]) => void;

const feeds = new WeakMap<ApiContext, Feed>();

/** `past` has one event for each record as it is now, oldest first. `reader` hears of all that follows. */
export function subscribe(agent: ApiContext, volume: string, reader: Reader): { past: StreamEvent[]; leave: Release } {
  const feed = feeds.get(agent) ?? new Feed(agent, volume);
  feeds.set(agent, feed);
  const past = feed.past();
  feed.readers.add(reader);
  const leave = (): void => {
    if (!feed.readers.delete(reader) || feed.readers.size > 0) return;
    feeds.delete(agent);
    feed.close();
  };
  return { past, leave };
}

/** Makes events by comparing the node's records with those it last saw. It exists only while somebody reads. */
class Feed {
  readonly readers = new Set<Reader>();
  readonly #agent: ApiContext;
  readonly #volume: string;
  readonly #closed = new AbortController();
  readonly #releases: (Release | undefined)[];
  readonly #jobs = new Map<string, JobRecords>();
  readonly #touched = new Map<string, JobRef>();
  #services = new Map<string, ServiceRegistration>();
  #node: object | undefined;

  constructor(agent: ApiContext, volume: string) {
    const { state, scheduler, catalog } = agent;
    this.#agent = agent;
    this.#volume = volume;
    this.#touchAll();
    this.#jobChanges();
    this.#serviceChanges();
    this.#nodeChanges();
    this.#releases = [
      scheduler?.onChange((job) => this.#touched.set(jobKey(job), job)),
      agent.onNodeChange(() => this.#publish(this.#nodeChanges())),
    ];
    this.#follow(state, () => {
      if (!scheduler) this.#touchAll();
      return [...this.#nodeChanges(), ...this.#jobChanges()];
    });
    if (catalog) this.#follow(catalog, () => this.#serviceChanges());
  }

  past(): StreamEvent[] {
    const { node } = this.#agent;
    return [
      ...[...this.#jobs.values()].flatMap((records) => jobEvents(undefined, records, node)),
      ...[...this.#services.values()].map((service) => this.#serviceEvent("ServiceRegistration", service)),
      this.#nodeEvent("NodeRegistration", this.#node),
    ].sort((one, other) => one.Index - other.Index);
  }

  close(): void {
    this.#closed.abort();
    for (const release of this.#releases) release?.();
  }

  #follow(source: Pick<ServiceCatalog, "index" | "changed">, changes: () => StreamEvent[]): void {
    const { signal } = this.#closed;
    const follow = async (): Promise<void> => {
      while (!signal.aborted) {
        await source.changed(source.index(), signal);
        this.#publish(changes());
      }
    };
    follow().catch((error: unknown) => this.#agent.log.error("the event stream has failed", { error }));
  }

  #publish(events: readonly StreamEvent[]): void {
    if (events.length > 0) for (const reader of this.readers) reader(events);
  }

  #touchAll(): void {
    const { state } = this.#agent;
    const registered = state.jobs().map(({ Namespace, ID }) => ({ Namespace, JobID: ID }));
    const known = [...this.#jobs.values()].map(({ ref }) => ref);
    for (const job of [...known, ...registered, ...state.allocations(), ...state.evaluations()])
      this.#touched.set(jobKey(job), job);
  }

  #jobChanges(): StreamEvent[] {
    const { state, node, scheduler } = this.#agent;
    const events = [...this.#touched].flatMap(([key, job]) => {
      const [before, after] = [this.#jobs.get(key), readRecords(state, job)];
      const { evaluations, deployments, allocations } = after;
      if (after.job || evaluations.length + deployments.length + allocations.length > 0) this.#jobs.set(key, after);
      else this.#jobs.delete(key);
      // In a cluster a job goes from here with its last allocation, while the servers keep it.
      return after.job || scheduler ? jobEvents(before, after, node, state.index()) : [];
    });
    this.#touched.clear();
    return events;
  }

  #serviceChanges(): StreamEvent[] {
    const before = this.#services;
    this.#services = new Map(this.#agent.catalog?.list().map((service) => [service.ID, service]));
    const gone = [...before.values()].filter(({ ID }) => !this.#services.has(ID));
    const set = [...this.#services.values()].filter((now) => before.get(now.ID)?.ModifyIndex !== now.ModifyIndex);
    return [
      ...gone.map((service) => this.#serviceEvent("ServiceDeregistration", service)),
      ...set.map((service) => this.#serviceEvent("ServiceRegistration", service)),
    ];
  }

  #nodeChanges(): StreamEvent[] {
    // A copy, as the node is changed in place.
    const [before = {}, now] = [this.#node, structuredClone(wireNode(this.#agent, this.#volume))];
    this.#node = now;
    if (isDeepStrictEqual(before, now)) return [];
    const differs = (field: string): boolean => !isDeepStrictEqual(Reflect.get(before, field), Reflect.get(now, field));
    if (differs("DrainStrategy")) return [this.#nodeEvent("NodeDrain", now)];
    return [this.#nodeEvent(differs("SchedulingEligibility") ? "NodeEligibility" : "NodeRegistration", now)];
  }

  #serviceEvent(Type: string, Service: ServiceRegistration): StreamEvent {
    const { ID: Key, Namespace, JobID, ServiceName } = Service;
    const [FilterKeys, Index] = [[JobID, ServiceName], this.#agent.state.index()];
    return { Topic: "Service", Type, Key, Namespace, FilterKeys, Index, payload: () => ({ Service }) };
  }

  #nodeEvent(Type: string, Node: object | undefined): StreamEvent {
    const [Key, Index] = [this.#agent.node.ID, this.#agent.state.index()];
    return { Topic: "Node", Type, Key, Namespace: "", FilterKeys: null, Index, payload: () => ({ Node }) };
  }
}
