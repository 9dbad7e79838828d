import { once } from "node:events";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import { hostname } from "node:os";
import { errnoOf } from "@cgwarden/core/internal";
import { HostMeter } from "../access/host-stats.ts";
import { UsageMeter } from "../access/usage-meter.ts";
import { messageOf, UserError } from "../model/errors.ts";
import { mhzPerCore } from "../model/local-node.ts";
import { isLoopback } from "../wire/addresses.ts";
import { dispatch, type Serving } from "./dispatch.ts";
import { Gate } from "./guard/gate.ts";
import { UnauthenticatedSockets } from "./guard/unauthenticated.ts";
import { API_LIMITS, type ApiLimits } from "./limits.ts";
import { OomCounter } from "./metrics/oom-counter.ts";
import type { ApiContext, ServedNode } from "./route.ts";
import { createListener } from "./tls.ts";
import { requestClass, upgrade } from "./upgrade.ts";

export interface Api {
  readonly url: string;
  readonly tokenFile: string;
  /** Ends every stream, blocked query and `alloc exec` command. */
  close(): Promise<void>;
}

/** Serves Nomad's HTTP API. It resolves once it listens. */
export async function startApi(context: ServedNode, limits: ApiLimits = API_LIMITS): Promise<Api> {
  const { config, node, log } = context;
  const { server, certifies } = createListener(config.tls, {
    IncomingMessage: requestClass(),
    headersTimeout: limits.headersMs,
    // Only for a body that no route reads; `readJson` has its own deadline and message.
    requestTimeout: limits.headersMs + limits.bodyMs,
    connectionsCheckingInterval: Math.ceil(limits.headersMs / 2),
    keepAliveTimeout: limits.idleConnectionMs,
    keepAlive: true,
    keepAliveInitialDelay: 30_000,
  });
  const listening = await listen(server, config.http);
  const loopbackOnly = isLoopback(listening.address);
  const names = new Set([hostname(), node.Name, config.http.address].map((name) => name.toLowerCase()));
  const hasName = (name: string): boolean => name !== "" && (names.has(name) || certifies(name));
  let gate: Gate;
  try {
    gate = new Gate(context.stateDir, { loopbackOnly, hasName }, context.dev && !config.acl.enabled);
  } catch (error) {
    server.close();
    throw error;
  }
  if (!loopbackOnly && !config.tls.http) {
    log.warn("the API is open to the network without TLS, so its token can be overheard", {
      address: listening.address,
    });
  }

  const agent = equip(context, listening);
  const sockets = serve(server, {
    agent,
    gate,
    unauthenticated: new UnauthenticatedSockets(limits.unauthenticated),
    limits,
  });
  const host = isIPv6(listening.address) ? `[${listening.address}]` : listening.address;
  return {
    url: `${config.tls.http ? "https" : "http"}://${host}:${listening.port}`,
    tokenFile: gate.tokenFile,
    async close() {
      agent.ooms.close();
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

async function listen(server: Server, { address, port }: ApiContext["listening"]): Promise<AddressInfo> {
  try {
    await once(server.listen(port, address), "listening");
    return server.address() as AddressInfo;
  } catch (error) {
    const reason =
      errnoOf(error) === "EADDRINUSE" ? "another program, perhaps an agent, has that port" : messageOf(error);
    throw new UserError(`Cannot serve the API on ${address}:${port}: ${reason}. See bind_addr and ports.http.`);
  }
}

function equip(context: ServedNode, listening: AddressInfo): ApiContext {
  const coreMhz = mhzPerCore(context.node.resources);
  return {
    ...context,
    listening,
    mhzPerCore: coreMhz,
    startedAtMs: Date.now(),
    usage: new UsageMeter(),
    host: new HostMeter(context.dataDir, coreMhz),
    ooms: new OomCounter(context.runner),
  };
}

/** Returns the open connections, kept up to date. */
function serve(server: Server, serving: Serving): ReadonlySet<Socket> {
  const { log } = serving.agent;
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => {
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
    serving.unauthenticated.arrive(socket);
  });
  const answer = (request: IncomingMessage, response: ServerResponse): void =>
    void dispatch(serving, request, response);
  server.on("request", answer).on("checkContinue", answer);
  server.on("upgrade", (request, socket, head) => void upgrade(serving, request, socket, head));
  server.on("error", (error) => log.error("cannot accept a connection", { error: error.message }));
  server.on("tlsClientError", (error: Error) => log.debug("TLS handshake failed", { error: error.message }));
  return sockets;
}
