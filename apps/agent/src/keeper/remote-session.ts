import type { Socket } from "node:net";
import type { ExecRequest, ExecSession, TaskExit } from "../ports/task-host.ts";
import { type Connection, openSocket } from "./connection.ts";
import type { KeeperDirectory } from "./paths.ts";
import type { SessionStream } from "./protocol.ts";

/** The agent's side of `alloc exec`. A session ends with the keeper that runs it. */
export class RemoteSessions {
  readonly #directory: KeeperDirectory;
  readonly #waiting = new Map<number, (exit: TaskExit) => void>();
  /** Starts from the clock, so as not to meet a session of an agent that has only just died. */
  #lastNumber = Date.now();

  constructor(directory: KeeperDirectory) {
    this.#directory = directory;
  }

  async open(connection: Connection, id: string, request: ExecRequest): Promise<ExecSession> {
    const session = ++this.#lastNumber;
    const exited = new Promise<TaskExit>((resolve) => this.#waiting.set(session, resolve));
    try {
      await connection.call("exec", id, request, session);
    } catch (error) {
      this.#waiting.delete(session);
      throw error;
    }
    const stream = (name: SessionStream): Socket => openSocket(this.#directory.socket, { session, stream: name });
    const [stdin, stdout, stderr] = [stream("stdin"), stream("stdout"), request.tty ? undefined : stream("stderr")];
    const kill = (): void => {
      // With the keeper gone there is nothing left to tell.
      connection.call("killSession", session).catch(() => {});
      for (const socket of [stdin, stdout, stderr]) socket?.destroy();
    };
    const closed = (socket?: Socket): unknown => socket && new Promise((resolve) => socket.on("close", resolve));
    void Promise.all([exited, closed(stdout), closed(stderr)]).then(kill);
    return {
      stdin,
      stdout,
      ...(stderr && { stderr }),
      exited,
      resize: (rows, columns) => void connection.call("resizeSession", session, rows, columns).catch(() => {}),
      kill,
    };
  }

  ended(session: number, exit: TaskExit): void {
    this.#waiting.get(session)?.(exit);
    this.#waiting.delete(session);
  }

  endAll(): void {
    for (const session of this.#waiting.keys()) this.ended(session, {});
  }
}
