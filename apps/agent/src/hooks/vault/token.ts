import type { Clock } from "@cgwarden/core";
import { persevere } from "../../external/persevere.ts";
import { isRefusal, type VaultClient } from "../../external/vault/client.ts";
import { UserError } from "../../model/errors.ts";
import { Alarm } from "./alarm.ts";
import { isEnding, renew, renewalDelayMs } from "./lease.ts";

/** Times are of the node's clock. */
export interface Login {
  readonly token: string;
  /** What it was first good for; 0 is for ever. */
  readonly seconds: number;
  readonly expiresAtMs?: number | undefined;
  /** Absent for one that is left to expire. */
  readonly renewAtMs?: number | undefined;
}

export interface Granted extends Pick<Login, "token" | "seconds"> {
  readonly isRenewed: boolean;
}

export interface TokenParts {
  readonly client: VaultClient;
  readonly clock: Clock;
  /** A `UserError` is a refusal. */
  logIn(signal: AbortSignal): Promise<Granted>;
  /** After each login and renewal. */
  onChange(): void;
  /** Hears of each new cause of a wait. */
  onProblem(message: string): void;
}

/** Keeps a task logged in. Only one of `obtain` and `keepAlive` may be under way. */
export class TaskToken {
  login: Login | undefined;
  readonly #parts: TokenParts;
  readonly #alarm: Alarm;
  #isDoubted = false;

  constructor(parts: TokenParts) {
    this.#parts = parts;
    this.#alarm = new Alarm(parts.clock);
  }

  /** For a new run. It waits for a Vault that is sealed or away, and rejects if Vault refuses the login. */
  async obtain(signal: AbortSignal): Promise<Login> {
    const isAlive = (): boolean => this.#parts.clock.now() < (this.login?.expiresAtMs ?? Number.POSITIVE_INFINITY);
    if (this.login?.renewAtMs !== undefined && isAlive()) {
      // The last run may have ended because its token was revoked. While Vault cannot say, the token is trusted.
      const isGood = await this.#renew(this.login, signal).catch(() => true);
      if (!isGood) this.login = undefined;
    }
    if (this.login && isAlive()) return this.login;
    const isFinal = (error: unknown): boolean => error instanceof UserError;
    return persevere(() => this.#logIn(signal), { ...this.#parts, signal, isFinal });
  }

  /** Renews the token, and replaces one that is lost. It rejects when `signal` aborts. */
  async keepAlive(signal: AbortSignal): Promise<void> {
    while (!this.login || this.login.renewAtMs !== undefined) {
      const { login } = this;
      if (login?.renewAtMs && !this.#isDoubted) await this.#alarm.sleepUntil(login.renewAtMs, signal);
      this.#isDoubted = false;
      const step = async (): Promise<unknown> => (login && (await this.#renew(login, signal))) || this.#logIn(signal);
      await persevere(step, { ...this.#parts, signal, isFinal: () => false });
    }
  }

  /** Vault has denied something, perhaps because the token is gone. */
  doubt(): void {
    this.#isDoubted = true;
    this.#alarm.ring();
  }

  async #logIn(signal: AbortSignal): Promise<Login> {
    const { token, seconds, isRenewed } = await this.#parts.logIn(signal);
    return this.#adopt({ token, seconds }, seconds, isRenewed);
  }

  /** False if a new token is needed. */
  async #renew(login: Login, signal: AbortSignal): Promise<boolean> {
    const lease = { of: { token: login.token }, seconds: login.seconds };
    const granted = await renew(this.#parts.client, lease, login.token, signal).catch((error: unknown) => {
      if (isRefusal(error)) return 0;
      throw error;
    });
    if (isEnding(lease, granted)) return false;
    this.#adopt(login, granted, true);
    return true;
  }

  #adopt({ token, seconds }: Login, leftSeconds: number, isRenewed: boolean): Login {
    const now = this.#parts.clock.now();
    const login = {
      ...{ token, seconds },
      expiresAtMs: leftSeconds > 0 ? now + leftSeconds * 1000 : undefined,
      renewAtMs: leftSeconds > 0 && isRenewed ? now + renewalDelayMs(leftSeconds) : undefined,
    };
    this.login = login;
    this.#parts.onChange();
    return login;
  }
}
