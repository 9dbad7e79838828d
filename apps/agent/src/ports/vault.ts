import type { Indexed } from "./workloads.ts";

/** A task's login to Vault, and the secrets that it holds by it. */
export interface VaultSession {
  /**
   * The answer, once its index is above `afterIndex`. Until then its lease is renewed, and it is fetched again in time.
   * Any failure may pass, and its message holds no secret.
   */
  ask(query: VaultQuery, afterIndex: number, signal: AbortSignal): Promise<Indexed<VaultAnswer>>;
}

export interface VaultQuery {
  /** `issue` is a write that gives a certificate. */
  readonly kind: "read" | "list" | "write" | "issue";
  /** With no slash at either end. */
  readonly path: string;
  /** A read's, as in `version=2`. */
  readonly parameters?: string | undefined;
  readonly data?: Readonly<Record<string, string>> | undefined;
}

export interface VaultAnswer {
  /** Absent after a write that gives nothing back, and for an empty list. */
  readonly reply: VaultReply | undefined;
  /** The same as JSON, where numbers have all their digits. */
  readonly text: string;
}

export interface VaultReply {
  readonly request_id?: string;
  readonly lease_id?: string;
  /** In seconds. */
  readonly lease_duration?: number;
  readonly renewable?: boolean;
  readonly data?: Readonly<Record<string, unknown>> | null;
  readonly warnings?: readonly string[] | null;
  readonly auth?: VaultAuth | null;
}

export interface VaultAuth {
  readonly client_token: string;
  readonly accessor?: string;
  readonly policies?: readonly string[] | null;
  readonly metadata?: Readonly<Record<string, string>> | null;
  readonly lease_duration: number;
  readonly renewable: boolean;
}
