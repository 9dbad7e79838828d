import { randomUUID } from "node:crypto";
import { messageOf } from "../../model/errors.ts";
import type { NodeContext } from "../../ports/context.ts";

interface Stored {
  readonly secretId: string;
  readonly registered: boolean;
  /** The JWT that servers since 1.11 issue and renew. */
  readonly identity?: string | undefined;
}

type Context = Pick<NodeContext, "config" | "store" | "clock" | "log">;

const KEY = "credentials";

/** What this node proves itself with. */
export class Credentials {
  /** Set to have the next heartbeat ask for a new identity. */
  wantsRenewal = false;
  readonly #context: Context;
  #stored: Stored;

  /** The secret is durable before any server hears it: they refuse this node's id with another. */
  static async load(context: Context): Promise<Credentials> {
    const found = context.store.get("cluster", KEY) as Stored | undefined;
    const stored = found ?? { secretId: randomUUID(), registered: false };
    if (!found) await context.store.write([{ table: "cluster", key: KEY, value: stored }]);
    return new Credentials(context, stored);
  }

  private constructor(context: Context, stored: Stored) {
    this.#context = context;
    this.#stored = stored;
  }

  get secretId(): string {
    return this.#stored.secretId;
  }

  /** The identity's claims; none before a server has issued one. */
  get claims(): Record<string, unknown> {
    const payload = this.#stored.identity?.split(".")[1];
    try {
      return { ...JSON.parse(Buffer.from(payload ?? "", "base64url").toString()) };
    } catch {
      return {};
    }
  }

  /** For ordinary calls. The secret stands in for an identity that has expired, and earns a new one. */
  get token(): string {
    const { identity, secretId } = this.#stored;
    const { clock } = this.#context;
    return identity && Number(this.claims.exp) * 1000 > clock.wallTime(clock.now()) ? identity : secretId;
  }

  /**
   * To try in turn. Servers since 1.11 refuse a secret that they do not know, as for a new node or one that they have
   * collected; a node that crashed while first registering is known without knowing it.
   */
  get registrationTokens(): string[] {
    const { identity, secretId, registered } = this.#stored;
    const introduction = this.#context.config.client.introToken ?? "";
    return registered ? [...(identity ? [identity] : []), secretId, introduction] : [introduction, secretId];
  }

  /** After a registration with `token`. An identity that the servers did not take is dropped. */
  registered(token: string, issued: string | null | undefined): void {
    this.#keep(issued || (token === this.#stored.identity ? token : undefined));
  }

  renewed(issued: string | null | undefined): void {
    if (!issued) return;
    this.wantsRenewal = false;
    this.#keep(issued);
  }

  #keep(identity: string | undefined): void {
    if (this.#stored.registered && identity === this.#stored.identity) return;
    const { store, log } = this.#context;
    this.#stored = { secretId: this.secretId, registered: true, identity };
    // A full disk must not cost a heartbeat; the secret still serves after a restart.
    store
      .write([{ table: "cluster", key: KEY, value: this.#stored }])
      .catch((error: unknown) => log.warn("Cannot save the node's identity", { error: messageOf(error) }));
  }
}
