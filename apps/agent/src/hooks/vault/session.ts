import { isRefusal, type VaultClient, VaultError } from "../../external/vault/client.ts";
import { fetchSecret } from "../../external/vault/secrets.ts";
import type { VaultAnswer, VaultQuery, VaultSession } from "../../ports/vault.ts";
import type { Indexed } from "../../ports/workloads.ts";
import type { NodeClock } from "../../util/steady-clock.ts";
import { Alarm } from "./alarm.ts";
import { isEnding, type Lease, leaseOf, refreshDelayMs, renew, renewalDelayMs } from "./lease.ts";
import type { TaskToken } from "./token.ts";

export interface Held extends Indexed<VaultAnswer> {
  /** When to renew it, or to fetch it again. */
  readonly dueAtMs: number;
  readonly lease?: Lease | undefined;
  /** To fetch it again would give another, so it is kept for the task's next run and for the next agent. */
  readonly isIssued: boolean;
  /** The token whose end revokes it. */
  readonly parent?: string | undefined;
}

export interface SessionParts {
  readonly client: VaultClient;
  readonly clock: NodeClock;
  readonly token: Pick<TaskToken, "login" | "doubt">;
  readonly defaultLeaseMs: number;
  conceal(value: unknown): void;
  /** `issued` has changed. */
  store(): void;
}

/** The secrets that one task holds. */
export class TaskSession implements VaultSession {
  readonly #parts: SessionParts;
  readonly #held = new Map<string, Held>();
  readonly #alarm: Alarm;

  constructor(parts: SessionParts) {
    this.#parts = parts;
    this.#alarm = new Alarm(parts.clock);
  }

  get issued(): [string, Held][] {
    return [...this.#held].filter(([, { isIssued }]) => isIssued);
  }

  restore(issued: readonly (readonly [string, Held])[]): void {
    for (const [key, held] of issued) {
      this.#held.set(key, held);
      this.#conceal(held.value);
    }
  }

  tokenChanged(): void {
    this.#alarm.ring();
  }

  async ask(query: VaultQuery, afterIndex: number, signal: AbortSignal): Promise<Indexed<VaultAnswer>> {
    const key = JSON.stringify([query.kind, query.path, query.parameters, query.data]);
    const { clock, token } = this.#parts;
    try {
      for (let held = this.#held.get(key); held && (afterIndex > 0 || held.isIssued); held = this.#held.get(key)) {
        if (held.parent !== undefined && held.parent !== token.login?.token) break;
        if (held.index > afterIndex && clock.now() < held.dueAtMs) return held;
        if (clock.now() < held.dueAtMs) await this.#alarm.sleepUntil(held.dueAtMs, signal);
        else if (!(await this.#renew(key, held, signal))) break;
      }
      return await this.#fetch(key, query, afterIndex, signal);
    } catch (error) {
      if (error instanceof VaultError && error.status === 403) token.doubt();
      throw error;
    }
  }

  async #fetch(key: string, query: VaultQuery, afterIndex: number, signal: AbortSignal): Promise<Held> {
    const { client, clock, defaultLeaseMs } = this.#parts;
    const token = this.#token;
    const fetched = await fetchSecret(client, query, { token, signal });
    const { reply, text } = fetched;
    const [lease, now] = [leaseOf(fetched), clock.now()];
    const delayMs = lease
      ? renewalDelayMs(lease.seconds)
      : refreshDelayMs(fetched, clock.wallTime(now), defaultLeaseMs);
    const isLeased = Boolean(reply?.lease_id || reply?.auth);
    const held = {
      ...{ value: { reply, text }, lease, dueAtMs: now + delayMs },
      index: Math.max(afterIndex, this.#held.get(key)?.index ?? 0) + 1,
      isIssued: isLeased || query.data !== undefined,
      parent: isLeased ? token : undefined,
    };
    if (query.kind !== "list") this.#conceal(held.value);
    this.#hold(key, held);
    return held;
  }

  /** False if it must be fetched again. */
  async #renew(key: string, held: Held, signal: AbortSignal): Promise<boolean> {
    const { client, clock } = this.#parts;
    if (!held.lease) return false;
    const granted = await renew(client, held.lease, this.#token, signal).catch((error: unknown) => {
      if (isRefusal(error)) return 0;
      throw error;
    });
    if (isEnding(held.lease, granted)) return false;
    this.#hold(key, { ...held, dueAtMs: clock.now() + renewalDelayMs(granted) });
    return true;
  }

  #hold(key: string, held: Held): void {
    this.#held.set(key, held);
    if (held.isIssued) this.#parts.store();
  }

  #conceal({ reply }: VaultAnswer): void {
    const isVersioned = reply?.data?.metadata !== undefined && reply.data.data !== undefined;
    this.#parts.conceal([isVersioned ? reply.data?.data : reply?.data, reply?.auth?.client_token]);
  }

  get #token(): string {
    const { login } = this.#parts.token;
    if (login) return login.token;
    throw new VaultError("cannot ask Vault: the task is not logged in yet");
  }
}
