import { MIB } from "../model/units.ts";

export interface ApiLimits {
  readonly bodyBytes: number;
  readonly jsonDepth: number;
  readonly execFrameBytes: number;
  /** For a TLS handshake, and for a request's headers. */
  readonly headersMs: number;
  readonly bodyMs: number;
  /** How long a reader may take nothing. It is long, since a person may have paused a pager. */
  readonly stalledReaderMs: number;
  /** Above the 90 s for which Go's client keeps a connection, so that it never sends on one that we are closing. */
  readonly idleConnectionMs: number;
  /** Connections that have not yet shown a right to be here. One more closes the oldest. */
  readonly unauthenticated: number;
}

export const API_LIMITS: ApiLimits = {
  bodyBytes: 4 * MIB,
  jsonDepth: 64,
  execFrameBytes: MIB,
  headersMs: 10_000,
  bodyMs: 20_000,
  stalledReaderMs: 600_000,
  idleConnectionMs: 120_000,
  unauthenticated: 512,
};
