import type { Socket } from "node:net";
import type { ExecSession } from "../ports/task-host.ts";
import type { SessionStream } from "./protocol.ts";

interface Entry {
  readonly session: ExecSession;
  readonly owner: Socket;
  readonly sockets: Socket[];
}

/** The keeper's side of `alloc exec`. Each stream has a connection of its own, so a stalled one holds up no other. */
export class Sessions {
  readonly #entries = new Map<number, Entry>();

  add(id: number, session: ExecSession, owner: Socket): void {
    const entry = { session, owner, sockets: [] };
    this.#entries.set(id, entry);
    if (owner.destroyed) this.kill(id);
  }

  find(id: number): ExecSession | undefined {
    return this.#entries.get(id)?.session;
  }

  connect(id: number, stream: SessionStream, socket: Socket): void {
    const entry = this.#entries.get(id);
    const { stdin, stdout, stderr } = entry?.session ?? {};
    const output = stream === "stdout" ? stdout : stderr;
    entry?.sockets.push(socket);
    if (stream === "stdin" && stdin) socket.pipe(stdin);
    else if (output) output.pipe(socket.resume());
    else socket.destroy();
  }

  /** Also how the agent lets go of a session that has ended. */
  kill(id: number): void {
    const entry = this.#entries.get(id);
    this.#entries.delete(id);
    entry?.session.kill();
    for (const socket of entry?.sockets ?? []) socket.destroy();
  }

  killAllOf(owner: Socket): void {
    for (const [id, entry] of this.#entries) if (entry.owner === owner) this.kill(id);
  }
}
