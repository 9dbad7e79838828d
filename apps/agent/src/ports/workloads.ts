import type { Allocation } from "../model/allocation.ts";
import type { ServiceInstance, ServiceName, ServiceRegistration } from "../model/service.ts";
import type { Variable, VariableMetadata } from "../model/variable.ts";

/**
 * All that a hook may ask of whoever placed its allocation. A read that the workload has no right to rejects with an
 * `AccessError` of status 403. Any other failure may pass. While no server answers, a call waits.
 */
export interface WorkloadApi {
  /** Nomad's own catalogue. */
  readonly setServices: SetServices<ServiceInstance>;
  /** The instances of one service there. */
  services(name: string, query: BlockingQuery): Promise<Indexed<readonly ServiceRegistration[]>>;
  serviceNames(query: BlockingQuery): Promise<Indexed<readonly ServiceName[]>>;
  variable(path: string, query: BlockingQuery): Promise<Indexed<Variable | undefined>>;
  /** Those that the workload may list, by path. */
  variables(prefix: string, query: BlockingQuery): Promise<Indexed<readonly VariableMetadata[]>>;
  /** Where no variable can ever be added: what to tell the user, in place of waiting for the one at `path`. */
  whyNeverSet(path: string): string | undefined;
  /** Signed anew for each call, except that servers sign `default` only once. */
  identity(workload: Workload, request: IdentityRequest, signal: AbortSignal): Promise<SignedIdentity>;
}

/** In whose name a hook asks. A `TaskScope` is one. */
export interface Workload {
  readonly allocation: Allocation;
  readonly task: { readonly Name: string };
}

export interface IdentityRequest {
  /** `default`, or the name of one of the task's `identity` blocks. */
  readonly name: string;
  /** For when the task has no such block. Servers ignore it: they add their own to the job. */
  readonly implicit?: ImplicitIdentity | undefined;
}

export interface ImplicitIdentity {
  readonly audience: readonly string[];
  readonly ttlMs?: number | undefined;
  /** For Vault's identities, even one that the task has a block for. `${job.id}` and the like are filled in. */
  readonly extraClaims?: Readonly<Record<string, string>> | undefined;
}

export interface SignedIdentity {
  readonly jwt: string;
  /** By the node's clock. */
  readonly expiresAtMs?: number | undefined;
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

/** The answer comes once the index is above `afterIndex`. It may come sooner, and unchanged. */
export interface Blocking {
  readonly afterIndex: number;
  /** Answer by then in any case. */
  readonly waitMs?: number | undefined;
  readonly signal: AbortSignal;
}

export interface BlockingQuery extends Blocking {
  readonly workload: Workload;
  /** The allocation's own, by default. */
  readonly namespace?: string | undefined;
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
