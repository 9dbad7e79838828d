import { type Release, sleep } from "@cgwarden/core";
import { type Connection, connect, type Handlers, RemoteError } from "@cgwarden/nomad-rpc";
import { messageOf } from "../../model/errors.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { Credentials } from "./credentials.ts";
import { Heartbeat, register } from "./heartbeat.ts";
import { backoffMs, type ServerConnection } from "./server-connection.ts";
import { type ServerList, splitAddress } from "./server-list.ts";
import { readTls } from "./tls.ts";

export interface Membership {
  readonly credentials: Credentials;
  readonly servers: ServerList;
  readonly signal: AbortSignal;
  handlers(server: ServerConnection): Handlers;
  onHeartbeat(nextInMs: number): void;
  /** Runs on each connection once the node is registered, until the connection ends. */
  work(server: ServerConnection, heartbeat: Heartbeat): Promise<void>;
}

/** Short enough to try another server or two within the heartbeat's grace. */
const CONNECT_TIMEOUT_MS = 5000;
/** New leaders give nodes five minutes, but a partition that heals gives none. */
const LONGEST_PAUSE_MS = 10_000;
/** A connection that ends sooner than this counts as a failure, so that a server that drops us is not hammered. */
const STEADY_MS = 5000;

/** Keeps the node registered with one server or another until `signal` aborts. Tasks never depend on it. */
export async function stayJoined(context: NodeContext, membership: Membership): Promise<void> {
  const { config, clock, log } = context;
  const { servers, signal } = membership;
  const complaints = new Map<string, string>();
  let failedRounds = 0;
  let last: string | undefined;
  while (!signal.aborted) {
    if (failedRounds > 0 || servers.round().length === 0) await servers.askConsul(signal);
    for (const address of servers.round(last)) {
      let joinedAtMs = Number.POSITIVE_INFINITY;
      const reason = await useServer(context, membership, address, () => {
        joinedAtMs = clock.now();
        complaints.clear();
        log.info("Registered with Nomad's servers", { server: address, node: context.node.ID });
      });
      if (signal.aborted) return;
      last = address;
      const problem = explain(reason, config.tls.rpc);
      log[complaints.get(address) === problem ? "debug" : "warn"]("No connection to a server", {
        server: address,
        problem,
      });
      complaints.set(address, problem);
      if (clock.now() - joinedAtMs < STEADY_MS) continue;
      failedRounds = 0;
      break;
    }
    const longestMs = Math.min(LONGEST_PAUSE_MS, config.client.retryIntervalMs || LONGEST_PAUSE_MS);
    await sleep(clock, backoffMs(++failedRounds, longestMs), signal);
  }
}

/** Connects, registers and works until something fails, and returns what did. */
async function useServer(
  context: NodeContext,
  membership: Membership,
  address: string,
  onJoined: () => void,
): Promise<unknown> {
  const { config } = context;
  const { credentials, signal } = membership;
  const ended = new AbortController();
  const end = (): void => ended.abort();
  let connection: Connection | undefined;
  let work: Promise<void> | undefined;
  let stopListening: Release | undefined;
  const server: ServerConnection = {
    signal: ended.signal,
    secretId: credentials.secretId,
    call: (method, args, timeoutMs, options) =>
      connection?.call(
        method,
        { Region: config.region, AuthToken: credentials.token, ...args },
        { timeoutMs, ...options },
      ) ?? Promise.reject(new Error("not connected")),
  };
  signal.addEventListener("abort", end);
  ended.signal.addEventListener("abort", () => connection?.close());
  try {
    if (signal.aborted) return signal.reason;
    connection = await connect({
      ...splitAddress(address),
      tls: readTls(config),
      timeoutMs: CONNECT_TIMEOUT_MS,
      signal: ended.signal,
      handlers: membership.handlers(server),
    });
    void connection.closed.then(end);
    const heartbeat = new Heartbeat(context, server, membership);
    stopListening = context.onNodeChange(() => heartbeat.registerAgain());
    await register(context, server, credentials);
    onJoined();
    work = membership.work(server, heartbeat);
    await heartbeat.run();
    return await connection.closed;
  } catch (error) {
    return error;
  } finally {
    signal.removeEventListener("abort", end);
    stopListening?.();
    end();
    connection?.close();
    await work;
  }
}

function explain(reason: unknown, usesTls: boolean): string {
  const message = messageOf(reason);
  if (reason instanceof RemoteError) {
    if (/No path to region/i.test(message)) return `${message}; check the "region" setting`;
    return /Permission denied/.test(message)
      ? `${message}; check the introduction token, the node's name and pool in it, and that the certificate is a client's`
      : message;
  }
  const hungUp = /peer closed the connection|ECONNRESET|EPIPE|before secure TLS/.test(message);
  return hungUp ? `${message}; unless it is stopping, it may ${usesTls ? "not use" : "require"} TLS for RPC` : message;
}
