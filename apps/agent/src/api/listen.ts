import { once } from "node:events";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { errnoOf } from "@cgwarden/core/util";
import type { TlsConfig } from "../config/agent-config.ts";
import { messageOf, UserError } from "../model/errors.ts";
import { Latch } from "../util/latch.ts";
import { dispatch, type Serving } from "./dispatch.ts";
import type { ApiLimits } from "./limits.ts";
import { createListener, type Listener } from "./tls.ts";
import { requestClass, upgrade } from "./upgrade.ts";

/** One address of the API. */
export interface Listening extends Pick<Listener, "certifies"> {
  readonly address: AddressInfo;
  /** Requests that come sooner wait for this. */
  serve(serving: Serving): void;
  close(): Promise<void>;
}

export async function listen(tls: TlsConfig, limits: ApiLimits, address: string, port: number): Promise<Listening> {
  const { server, certifies } = createListener(tls, {
    IncomingMessage: requestClass(),
    headersTimeout: limits.headersMs,
    // Only for a body that no route reads; `readJson` has its own deadline and message.
    requestTimeout: limits.headersMs + limits.bodyMs,
    connectionsCheckingInterval: Math.ceil(limits.headersMs / 2),
    keepAliveTimeout: limits.idleConnectionMs,
    keepAlive: true,
    keepAliveInitialDelay: 30_000,
  });
  try {
    await once(server.listen(port, address), "listening");
  } catch (error) {
    const reason =
      errnoOf(error) === "EADDRINUSE" ? "another program, perhaps an agent, has that port" : messageOf(error);
    throw new UserError(`Cannot serve the API on ${address}:${port}: ${reason}. See bind_addr and ports.http.`);
  }
  const ready = new Latch<Serving>();
  const sockets = answer(server, ready.promise);
  return {
    address: server.address() as AddressInfo,
    certifies,
    serve: (serving) => ready.open(serving),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

/** Returns the open connections, kept up to date. */
function answer(server: Server, ready: Promise<Serving>): ReadonlySet<Socket> {
  const then = (step: (serving: Serving) => unknown): void => void ready.then(step);
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => {
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
    then(({ unauthenticated }) => socket.destroyed || unauthenticated.arrive(socket));
  });
  const onRequest = (request: IncomingMessage, response: ServerResponse): void =>
    then((serving) => dispatch(serving, request, response));
  server.on("request", onRequest).on("checkContinue", onRequest);
  server.on("upgrade", (request, socket, head) => then((serving) => upgrade(serving, request, socket, head)));
  server.on("error", ({ message: error }) =>
    then(({ agent }) => agent.log.error("cannot accept a connection", { error })),
  );
  server.on("tlsClientError", ({ message: error }: Error) =>
    then(({ agent }) => agent.log.debug("TLS handshake failed", { error })),
  );
  return sockets;
}
