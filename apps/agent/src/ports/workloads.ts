import type { ServiceInstance, ServiceRegistration } from "../model/service.ts";

/** All that a hook may ask of whoever placed its allocation. */
export interface WorkloadApi {
  /** Nomad's own catalogue. */
  readonly setServices: SetServices<ServiceInstance>;
  /** The instances of one service there. */
  services(name: string, query: BlockingQuery): Promise<Indexed<readonly ServiceRegistration[]>>;
}

/**
 * Replaces what `owner` has in a catalogue, so it may be repeated, and an empty list deregisters. It resolves once the
 * catalogue agrees with the owner's latest list. Until then it keeps trying, even under the next agent, and tells
 * `onProblem` of each failure. What nobody sets again during an agent's restore is removed.
 */
export type SetServices<Entry> = (
  owner: string,
  entries: readonly Entry[],
  onProblem: (message: string) => void,
) => Promise<void>;

/** The answer comes once the index is above `afterIndex`, or unchanged after some minutes. */
export interface BlockingQuery {
  readonly namespace: string;
  /** The workload's identity, which servers with ACLs want. */
  readonly token: string;
  readonly afterIndex: number;
  readonly signal: AbortSignal;
}

export interface Indexed<T> {
  readonly value: T;
  readonly index: number;
}

/** The catalogue of a node that places its own work, for its API. */
export interface ServiceCatalog {
  /** Of its last change. */
  index(): number;
  /** Resolves once that is above `index`, or `signal` aborts. */
  changed(index: number, signal: AbortSignal): Promise<void>;
  list(): ServiceRegistration[];
  /** Whether it was there. It stays away until its owner next registers. */
  delete(namespace: string, id: string): boolean;
}
