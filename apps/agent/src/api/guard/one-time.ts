import { builtin } from "../../util/builtin.ts";

const LIFE_MS = 60_000;
const MOST = 100;

/** Stand-ins for the API's token, where it would be seen: in an address, or in a WebSocket's handshake. */
export class OneTimeTokens {
  readonly #token: string;
  readonly #expiries = new Map<string, number>();

  constructor(token: string) {
    this.#token = token;
  }

  issue(): { readonly OneTimeSecretID: string; readonly ExpiresAt: Date } {
    const [oldest] = this.#expiries.keys();
    if (oldest && this.#expiries.size >= MOST) this.#expiries.delete(oldest);
    const secret = builtin("node:crypto").randomUUID();
    this.#expiries.set(secret, performance.now() + LIFE_MS);
    return { OneTimeSecretID: secret, ExpiresAt: new Date(Date.now() + LIFE_MS) };
  }

  /** The API's token, unless `secret` is unknown, used or too old. */
  redeem(secret: string): string | undefined {
    const expiry = this.#expiries.get(secret) ?? 0;
    this.#expiries.delete(secret);
    return performance.now() < expiry ? this.#token : undefined;
  }
}
