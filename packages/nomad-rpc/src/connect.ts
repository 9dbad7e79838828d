import { once } from "node:events";
import { connect as connectTcp, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { ConnectionOptions as NodeTlsOptions } from "node:tls";
import { Mode } from "./channel.ts";
import { type Connection, type ConnectionOptions, createConnection } from "./connection.ts";
import { asError, ProtocolError } from "./errors.ts";

export interface ConnectOptions extends ConnectionOptions {
  readonly host: string;
  /** Nomad's RPC port is 4647. */
  readonly port: number;
  readonly tls?: TlsOptions | undefined;
  /** For connecting and the TLS handshake. The default is 10 seconds. */
  readonly timeoutMs?: number;
  /** Gives up connecting. It has no effect on a connection once that is made. */
  readonly signal?: AbortSignal;
}

/** Certificates and the key are PEM. */
export interface TlsOptions {
  readonly ca: string | Buffer;
  readonly cert?: string | Buffer | undefined;
  readonly key?: string | Buffer | undefined;
  /**
   * The name that the server's certificate must have: `server.<region>.nomad`. With `null`, any certificate from
   * `ca` will do, a client's too, as with Nomad's `verify_server_hostname = false`.
   */
  readonly serverName: string | null;
  readonly minVersion?: "TLSv1.2" | "TLSv1.3";
}

/** Connects to a Nomad server's RPC port. The server calls `handlers` over the same connection. */
export async function connect(options: ConnectOptions): Promise<Connection> {
  const { host, port, tls, timeoutMs = 10_000, signal } = options;
  signal?.throwIfAborted();
  const plain = connectTcp({ host, port, noDelay: true });
  let socket: Socket = plain;
  // An error is taken from `once` or from the session; this covers the moments in between.
  plain.on("error", () => {});
  const giveUp = (): void => void socket.destroy(new Error(`no connection to ${host}:${port} in ${timeoutMs} ms`));
  const abort = (): void => void socket.destroy(asError(signal?.reason));
  const timer = setTimeout(giveUp, timeoutMs);
  signal?.addEventListener("abort", abort);
  try {
    await once(plain, "connect");
    if (tls) {
      const { connect: connectTls } = await import("node:tls");
      await new Promise<void>((resolve, reject) => {
        plain.write(Buffer.of(Mode.tls), (error) => (error ? reject(error) : resolve()));
      });
      socket = connectTls({ socket: plain, ...tlsSettings(tls) });
      await once(socket, "secureConnect");
    }
    socket.write(Buffer.of(Mode.yamux));
    return createConnection(socket, "client", options);
  } catch (error) {
    plain.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

function tlsSettings({ ca, cert, key, serverName, minVersion = "TLSv1.2" }: TlsOptions): NodeTlsOptions {
  const identity = serverName === null ? { checkServerIdentity: () => undefined } : { servername: serverName };
  return { ca, cert, key, minVersion, rejectUnauthorized: true, ...identity };
}

/** Takes the server's side of a plain connection, as a stand-in for Nomad in tests does. */
export async function accept(socket: Duplex, options: ConnectionOptions = {}): Promise<Connection> {
  await once(socket, "readable");
  const mode: number | undefined = socket.read(1)?.[0];
  if (mode === Mode.yamux) return createConnection(socket, "server", options);
  socket.destroy();
  throw new ProtocolError(`the peer asked for mode ${mode}, not for yamux`);
}
