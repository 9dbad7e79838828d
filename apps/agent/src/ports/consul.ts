import type { Release } from "@cgwarden/core";
import type { SetServices } from "./workloads.ts";

/** What this node keeps in its Consul agent. */
export interface ConsulServices {
  readonly set: SetServices<ConsulService>;
  /** Tells `watcher` of the checks' states until it is released. */
  watchChecks(watcher: CheckWatcher): Release;
  /** Gives the result of a check that has a `TTL`. */
  reportCheck(service: ConsulService, checkId: string, state: ConsulCheckState): Promise<void>;
}

export interface CheckWatcher {
  /** Whether something waits on the states, which are then read more often. */
  isUrgent(): boolean;
  /** By check id, or why Consul could not be asked. */
  onStates(states: ReadonlyMap<string, ConsulCheckState> | Error): void;
}

export interface ConsulCheckState {
  readonly Status: string;
  readonly Output: string;
}

/** The body of a registration. A field that is not set is left out, as an older Consul refuses those it lacks. */
export interface ConsulService {
  readonly ID: string;
  readonly Name: string;
  readonly Namespace?: string | undefined;
  readonly Kind?: string | undefined;
  readonly Tags: readonly string[];
  readonly EnableTagOverride: boolean;
  readonly Address: string;
  readonly Port: number;
  readonly Meta: Readonly<Record<string, string>>;
  readonly Weights?: { readonly Passing: number; readonly Warning: number } | undefined;
  readonly TaggedAddresses: Readonly<Record<string, { readonly Address: string; readonly Port: number }>>;
  readonly Checks: readonly { readonly CheckID: string }[];
}
