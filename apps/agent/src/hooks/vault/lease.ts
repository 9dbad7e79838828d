import type { VaultClient } from "../../external/vault/client.ts";
import type { Fetched } from "../../external/vault/secrets.ts";

/** A token's or a secret's. */
export interface Lease {
  /** A token renews itself. */
  readonly of: { readonly token: string } | { readonly id: string };
  /** What Vault first granted, and each renewal asks for. */
  readonly seconds: number;
}

const ENDING_SECONDS = 60;
const SOONEST_MS = 1000;

/** Gives the seconds that it now lasts. `token` is the task's. */
export async function renew(client: VaultClient, lease: Lease, token: string, signal: AbortSignal): Promise<number> {
  const increment = lease.seconds;
  if ("token" in lease.of) {
    const request = { purpose: "renew a token", token: lease.of.token, body: { increment }, signal };
    return (await client.call("PUT", "auth/token/renew-self", request)).reply?.auth?.lease_duration ?? 0;
  }
  const request = { purpose: "renew a lease", token, body: { lease_id: lease.of.id, increment }, signal };
  return (await client.call("PUT", "sys/leases/renew", request)).reply?.lease_duration ?? 0;
}

/** Vault grants less and less as the longest life nears. The successor should be there before the end. */
export function isEnding(lease: Lease, grantedSeconds: number): boolean {
  return grantedSeconds <= Math.min(lease.seconds / 3, ENDING_SECONDS);
}

/** Near half, which leaves time to try again, and spread so that tasks do not all ask at once. */
export function renewalDelayMs(seconds: number): number {
  return seconds * (400 + 100 * Math.random());
}

/** The lease of a secret that can be renewed. */
export function leaseOf({ reply }: Fetched): Lease | undefined {
  const { auth, renewable, lease_id: id, lease_duration: seconds } = reply ?? {};
  if (auth?.renewable && auth.lease_duration) return { of: { token: auth.client_token }, seconds: auth.lease_duration };
  return !auth && renewable && id && seconds ? { of: { id }, seconds } : undefined;
}

/** When to fetch again what cannot be renewed: as consul-template does, after about nine tenths of its life. */
export function refreshDelayMs({ reply, isStatic }: Fetched, wallMs: number, defaultMs: number): number {
  const { auth, lease_id, lease_duration = 0 } = reply ?? {};
  const { certificate, expiration, secret_id_ttl, ttl, rotation_period, rotation_schedule } =
    (!lease_id && !isStatic && reply?.data) || {};
  // A static role's password changes at that time, and no sooner.
  if ((rotation_period || rotation_schedule) && typeof ttl === "number") return (ttl + 1) * 1000;
  let lifeMs = (auth?.lease_duration || lease_duration) * 1000;
  if (certificate && typeof expiration === "number") lifeMs = expiration * 1000 - wallMs;
  if (typeof secret_id_ttl === "number" && secret_id_ttl > 0) lifeMs = secret_id_ttl * 1000;
  // Version 1 of the key/value engine says 32 days where nobody has set a `ttl`.
  if (lifeMs <= 0 || (isStatic && lifeMs > defaultMs)) lifeMs = defaultMs;
  return Math.max(SOONEST_MS, lifeMs * (0.85 + 0.1 * Math.random()));
}
