import { closeSync } from "node:fs";
import type { Release } from "@cgwarden/core";
import type { TaskExit, TaskHost, TaskLaunch, TaskProcess } from "../ports/task-host.ts";
import { Latch } from "../util/latch.ts";
import { Listeners } from "../util/listeners.ts";
import type { Connection } from "./connection.ts";
import { reopenFifo, STREAMS } from "./host/logs/pipes.ts";
import { requireUnderstood } from "./mismatch.ts";
import { fifoPath, type KeeperDirectory, openKeeperDirectory } from "./paths.ts";
import type { KeeperEvent } from "./protocol.ts";
import { ReconnectingClient } from "./reconnecting-client.ts";
import { RemoteSessions } from "./remote-session.ts";
import { STALL_TIMES, type StallTimes, StallWatch } from "./stall-watch.ts";

export interface KeeperOptions {
  /** A folder for the keeper alone. It is made private. */
  readonly directory: string;
  /** Something else, such as systemd, starts the keeper: wait for it, and never start one. */
  readonly external?: boolean;
  /** For the agent's log. */
  onProblem?(message: string): void;
  readonly stallTimes?: StallTimes;
}

export interface Keeper extends TaskHost {
  /** Of the present keeper. */
  readonly pid: number;
}

/** Joins the keeper in `directory`, starting one if need be. */
export async function connectKeeper(options: KeeperOptions): Promise<Keeper> {
  const keeper = new KeeperClient(options);
  try {
    await keeper.connect();
    return keeper;
  } catch (error) {
    await keeper.close();
    throw error;
  }
}

interface Followed {
  readonly task: TaskLaunch;
  readonly exit: Latch<TaskExit>;
  /** Set once the keeper has confirmed the run: its FIFOs, held so that unread output outlasts keeper and task. */
  fifos?: number[];
}

class KeeperClient implements Keeper {
  readonly stall: StallWatch;
  readonly #directory: KeeperDirectory;
  readonly #rpc: ReconnectingClient;
  readonly #sessions: RemoteSessions;
  readonly #followed = new Map<string, Followed>();
  readonly #listeners = new Listeners<[id: string, message: string]>();
  #closed: Promise<void> | undefined;

  constructor({ directory, external = false, onProblem = () => {}, stallTimes = STALL_TIMES }: KeeperOptions) {
    this.#directory = openKeeperDirectory(directory);
    this.#sessions = new RemoteSessions(this.#directory);
    this.#rpc = new ReconnectingClient({
      directory: this.#directory,
      external,
      onProblem,
      onEvent: (event) => this.#handle(event),
      onConnected: (connection) => this.#followAgain(connection),
    });
    // Every version of the keeper answers this, and does nothing for a run that it lacks.
    const ask = (): Promise<void> => this.#rpc.call("flushLogs", "");
    this.stall = new StallWatch({ pid: () => this.pid, ask, onProblem }, stallTimes);
  }

  get pid(): number {
    return this.#rpc.pid;
  }

  async connect(): Promise<void> {
    await this.#rpc.connection();
  }

  async start(task: TaskLaunch): Promise<TaskProcess> {
    requireUnderstood(task, await (await this.#rpc.connection()).greeted);
    return (await this.#follow(task, () => this.#rpc.call("start", task))) as TaskProcess;
  }

  recover(task: TaskLaunch, cgroupPids: readonly number[]): Promise<TaskProcess | undefined> {
    return this.#follow(task, () => this.#rpc.call("recover", task, cgroupPids, false));
  }

  retain(ids: ReadonlySet<string>): Promise<void> {
    return this.#rpc.call("retain", [...ids]);
  }

  mountSecrets(directory: string, sizeMB: number): Promise<void> {
    return this.#rpc.call("mountSecrets", directory, sizeMB);
  }

  unmountSecrets(directory: string): Promise<void> {
    return this.#rpc.call("unmountSecrets", directory);
  }

  onNotice(listener: (id: string, message: string) => void): Release {
    return this.#listeners.add(listener);
  }

  close(): Promise<void> {
    this.stall.close();
    this.#closed ??= this.#rpc.close().then(() => {
      for (const id of this.#followed.keys()) this.#forget(id);
      this.#directory.close();
    });
    return this.#closed;
  }

  async #follow(task: TaskLaunch, ask: () => Promise<{ pid: number } | undefined>): Promise<TaskProcess | undefined> {
    const { id } = task;
    // Entered before asking, as the exit may come before the answer.
    const followed: Followed = this.#followed.get(id) ?? { task, exit: new Latch<TaskExit>() };
    this.#followed.set(id, followed);
    try {
      const answer = await ask();
      if (answer === undefined) return undefined;
      followed.fifos ??= this.#holdFifos(task);
      return this.#processOf(id, answer.pid, followed.exit.promise);
    } finally {
      if (followed.fifos === undefined) this.#followed.delete(id);
    }
  }

  #holdFifos({ id, logs }: TaskLaunch): number[] {
    return (logs ? STREAMS : []).flatMap((stream) => {
      try {
        return reopenFifo(fifoPath(this.#directory.path, id, stream)) ?? [];
      } catch (error) {
        // The task is running, so this must not look like a failed start.
        this.#listeners.notify(
          id,
          `the last lines of ${stream} would be lost if the keeper died: ${(error as Error).message}`,
        );
        return [];
      }
    });
  }

  #processOf(id: string, pid: number, exited: Promise<TaskExit>): TaskProcess {
    const rpc = this.#rpc;
    return {
      pid,
      exited,
      signal: (signal) => rpc.call("signal", id, signal),
      killTree: () => rpc.call("killTree", id),
      stats: () => rpc.call("stats", id),
      exec: async (request) => this.#sessions.open(await rpc.connection(), id, request),
      flushLogs: () => rpc.call("flushLogs", id),
      acknowledge: () => rpc.call("acknowledge", id).finally(() => this.#forget(id)),
    };
  }

  async #followAgain(connection: Connection): Promise<void> {
    void connection.closed.then(() => this.#sessions.endAll());
    const confirmed = [...this.#followed.values()].filter((followed) => followed.fifos !== undefined);
    await Promise.all(
      confirmed.map(async ({ task, exit }) => {
        if ((await connection.call("recover", task, [], true)) === undefined) exit.open({});
      }),
    );
  }

  #handle(event: KeeperEvent): void {
    if (event.event === "exit") this.#followed.get(event.id)?.exit.open(event.exit);
    else if (event.event === "sessionExit") this.#sessions.ended(event.session, event.exit);
    else if (event.event === "notice") this.#listeners.notify(event.id, event.message);
  }

  #forget(id: string): void {
    for (const fifo of this.#followed.get(id)?.fifos ?? []) closeSync(fifo);
    this.#followed.delete(id);
  }
}
