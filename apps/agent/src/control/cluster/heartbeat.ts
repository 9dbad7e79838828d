import { sleep } from "@cgwarden/core";
import { RemoteError } from "@cgwarden/nomad-rpc";
import { toMilliseconds } from "../../model/units.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { Credentials } from "./credentials.ts";
import type { Membership } from "./membership.ts";
import { nodeRecord } from "./node-record.ts";
import { backoffMs, type ServerConnection } from "./server-connection.ts";

interface NodeUpdate {
  readonly HeartbeatTTL?: number;
  readonly SignedIdentity?: string | null;
  readonly Servers?: readonly { readonly RPCAdvertiseAddr: string }[] | null;
}

/** A server without a leader holds a call for five seconds before it says so. */
const TIMEOUT_MS = 8000;
const SHORTEST_INTERVAL_MS = 250;
/** One refusal is usual during an election, and not worth the open log and exec streams. */
const REFUSALS_TOLERATED = 1;

export async function register(
  { node, config, clock }: NodeContext,
  server: ServerConnection,
  credentials: Credentials,
  status?: "ready",
): Promise<void> {
  const Node = nodeRecord({ node, config }, credentials.secretId, new Date(clock.wallTime(clock.now())), status);
  let refusal: unknown;
  for (const AuthToken of credentials.registrationTokens) {
    try {
      const reply = await server.call<NodeUpdate>("Node.Register", { Node, AuthToken }, TIMEOUT_MS);
      return credentials.registered(AuthToken, reply.SignedIdentity);
    } catch (error) {
      if (!(error instanceof RemoteError && error.message.includes("Permission denied"))) throw error;
      refusal = error;
    }
  }
  throw refusal;
}

/** Tells the servers that the node is ready, at half the interval that they ask for. */
export class Heartbeat {
  readonly #context: NodeContext;
  readonly #server: ServerConnection;
  readonly #membership: Membership;
  #pause = new AbortController();
  #nodeHasChanged = false;

  constructor(context: NodeContext, server: ServerConnection, membership: Membership) {
    this.#context = context;
    this.#server = server;
    this.#membership = membership;
    server.signal.addEventListener("abort", () => this.beatNow());
  }

  beatNow(): void {
    this.#pause.abort();
  }

  /** The servers learn of a driver's health only from a new registration. */
  registerAgain(): void {
    this.#nodeHasChanged = true;
    this.beatNow();
  }

  /** Servers evaluate a node's jobs when it turns ready. `Node.Evaluate` would need an operator's token. */
  async askForEvaluation(): Promise<void> {
    await this.#beat("initializing");
    this.beatNow();
  }

  /** Returns when the connection ends, and throws when the server should be given up. */
  async run(): Promise<void> {
    for (let refusals = 0; !this.#server.signal.aborted; ) {
      this.#pause = new AbortController();
      let pauseMs: number;
      try {
        pauseMs = await this.#beat("ready");
        await this.#sendChanges();
        refusals = 0;
      } catch (error) {
        if (!(error instanceof RemoteError) || ++refusals > REFUSALS_TOLERATED) throw error;
        pauseMs = backoffMs(refusals);
      }
      await sleep(this.#context.clock, pauseMs, this.#pause.signal);
    }
  }

  async #sendChanges(): Promise<void> {
    if (!this.#nodeHasChanged) return;
    this.#nodeHasChanged = false;
    await register(this.#context, this.#server, this.#membership.credentials, "ready").catch((error: unknown) => {
      this.#nodeHasChanged = true;
      throw error;
    });
  }

  async #beat(Status: "ready" | "initializing"): Promise<number> {
    const { credentials, servers, onHeartbeat } = this.#membership;
    const status = { NodeID: this.#context.node.ID, Status, ForceIdentityRenewal: credentials.wantsRenewal };
    const reply = await this.#server.call<NodeUpdate>("Node.UpdateStatus", status, TIMEOUT_MS);
    credentials.renewed(reply.SignedIdentity);
    servers.discover((reply.Servers ?? []).map((server) => server.RPCAdvertiseAddr));
    const nextInMs = Math.max(SHORTEST_INTERVAL_MS, toMilliseconds(reply.HeartbeatTTL) / 2);
    onHeartbeat(nextInMs);
    return nextInMs;
  }
}
