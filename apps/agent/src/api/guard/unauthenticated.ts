import type { Socket } from "node:net";

/** Bounds the connections that have shown no token, so that they can neither use up descriptors nor shut others out. */
export class UnauthenticatedSockets {
  readonly #limit: number;
  /** By the caller's endpoint, which a TLS socket shares with the one under it. Oldest first. */
  readonly #sockets = new Map<string, Socket>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  arrive(socket: Socket): void {
    const key = keyOf(socket);
    this.#sockets.set(key, socket);
    socket.once("close", () => this.#sockets.get(key) === socket && this.#sockets.delete(key));
    for (const [oldest, victim] of this.#sockets) {
      if (this.#sockets.size <= this.#limit) break;
      this.#sockets.delete(oldest);
      victim.destroy();
    }
  }

  welcome(socket: Socket): void {
    this.#sockets.delete(keyOf(socket));
  }
}

function keyOf(socket: Socket): string {
  return `${socket.remoteAddress} ${socket.remotePort} ${socket.localAddress}`;
}
