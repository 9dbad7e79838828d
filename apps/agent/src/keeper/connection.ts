import { connect, type Socket } from "node:net";
import { VersionRefusedError } from "./mismatch.ts";
import { type Greeting, type KeeperEvent, type Methods, type Opening, type Reply, receive, send } from "./protocol.ts";

const GREETING_TIMEOUT_MS = 30_000;
const CLOSE_TIMEOUT_MS = 2000;

/** The keeper is not there, or went away before it answered. */
export class KeeperGoneError extends Error {
  readonly code = "ECONNRESET";
}

export function openSocket(path: string, opening: Opening): Socket {
  // A broken connection also closes, which its users handle.
  const socket = connect(path).on("error", () => {});
  send(socket, opening);
  return socket;
}

/** One connection to one keeper. */
export class Connection {
  readonly closed: Promise<void>;
  readonly greeted: Promise<Greeting>;
  readonly #socket: Socket;
  readonly #pending = new Map<number, (reply: Reply | undefined) => void>();
  #lastCall = 0;

  constructor(path: string, version: number, onEvent: (event: KeeperEvent) => void) {
    const socket = openSocket(path, { version });
    this.#socket = socket;
    this.closed = new Promise((resolve) => socket.on("close", () => resolve()));
    socket.on("close", () => {
      for (const settle of this.#pending.values()) settle(undefined);
    });
    this.greeted = new Promise((resolve, reject) => {
      const refuse = (error: Error): void => {
        clearTimeout(timer);
        reject(error);
        socket.destroy();
      };
      const timer = setTimeout(
        () => refuse(new Error("the keeper does not answer; is it stopped?")),
        GREETING_TIMEOUT_MS,
      );
      socket.on("close", () => refuse(new KeeperGoneError("no keeper is listening")));
      receive<Greeting | Reply | KeeperEvent>(socket, (message) => {
        if ("call" in message) this.#pending.get(message.call)?.(message);
        else if ("event" in message) onEvent(message);
        else if (message.version !== version) refuse(new VersionRefusedError(message));
        else {
          clearTimeout(timer);
          resolve(message);
        }
        return undefined;
      });
    });
  }

  get isOpen(): boolean {
    return !this.#socket.destroyed;
  }

  call<Name extends keyof Methods>(
    method: Name,
    ...args: Parameters<Methods[Name]>
  ): Promise<ReturnType<Methods[Name]>> {
    return new Promise((resolve, reject) => {
      const call = ++this.#lastCall;
      const settle = (reply: Reply | undefined): void => {
        this.#pending.delete(call);
        if (reply === undefined) reject(new KeeperGoneError("the keeper died before it answered"));
        else if (reply.error) reject(Object.assign(new Error(reply.error.message), { code: reply.error.code }));
        else resolve(reply.result as ReturnType<Methods[Name]>);
      };
      if (!this.isOpen) return settle(undefined);
      this.#pending.set(call, settle);
      send(this.#socket, { call, method, args });
    });
  }

  /** Lets the keeper read and answer what has been sent, such as a last acknowledgement. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.#socket.destroy(), CLOSE_TIMEOUT_MS);
    this.#socket.end();
    await this.closed;
    clearTimeout(timer);
  }
}
