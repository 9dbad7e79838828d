import type { NamespaceServices, ServiceRegistration } from "../model/service.ts";
import type { Variable, VariableItems, VariableMetadata, VariableRef } from "../model/variable.ts";
import type { Blocking, Indexed } from "./workloads.ts";

/** With `checkIndex`, a write happens only if that is the variable's `ModifyIndex`, or 0 for one that does not exist. */
export interface Variables {
  read(ref: VariableRef, blocking: Blocking): Promise<Indexed<Variable | undefined>>;
  /** In order. The namespace may be `*`. */
  list(namespace: string, prefix: string, blocking: Blocking): Promise<Indexed<readonly VariableMetadata[]>>;
  put(ref: VariableRef, items: VariableItems, checkIndex?: number): Promise<Written>;
  delete(ref: VariableRef, checkIndex?: number): Promise<Written>;
}

/** Those that this node keeps. */
export interface OwnVariables extends Variables {
  /** As plain JSON, still encrypted. */
  backup(): Promise<unknown>;
  /** Rejects unless the key file opens `saved`. What it gives replaces all variables, in one write. */
  prepareRestore(saved: unknown): Promise<() => Promise<void>>;
  /** Gives up on a key file that is lost, so that a new one can be made. */
  resetKey(): Promise<void>;
}

export interface Written {
  readonly index: number;
  readonly variable?: Variable | undefined;
  /** What is there instead, if the check failed. */
  readonly conflict?: (VariableMetadata & Partial<Variable>) | undefined;
}

/** The data as one workload or one token may see it. What it may not do rejects with status 403. */
export interface TokenView {
  readonly variables: Variables;
  services(namespace: string, name: string, blocking: Blocking): Promise<Indexed<readonly ServiceRegistration[]>>;
  serviceNames(namespace: string, blocking: Blocking): Promise<Indexed<readonly NamespaceServices[]>>;
}

/** What others need to verify an identity. */
export interface SigningKeys {
  /** As JSON Web Keys. */
  publicKeys(signal: AbortSignal): Promise<readonly object[]>;
  issuer(signal: AbortSignal): Promise<string | undefined>;
}
