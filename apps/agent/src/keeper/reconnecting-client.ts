import { setTimeout as sleep } from "node:timers/promises";
import { Connection, KeeperGoneError } from "./connection.ts";
import { spawnKeeper } from "./keeper-process.ts";
import { VersionRefusedError } from "./mismatch.ts";
import type { KeeperDirectory } from "./paths.ts";
import type { KeeperEvent, Methods } from "./protocol.ts";
import { PROTOCOL_VERSION } from "./versions.ts";

export interface ReconnectOptions {
  readonly directory: KeeperDirectory;
  readonly external: boolean;
  onEvent(event: KeeperEvent): void;
  /** Runs on each new connection, before any other call. */
  onConnected(connection: Connection): Promise<void>;
  onProblem(message: string): void;
}

const EXTERNAL_WAIT_MS = 30_000;
const MOST_SPAWNS = 3;
const MOST_SENDS = 3;
const POLL_MS = 100;
const RETRY_MS = 2000;

/** A connection to the keeper that mends itself, starting a new keeper when the old one has died. */
export class ReconnectingClient {
  pid = 0;
  readonly #options: ReconnectOptions;
  readonly #closing = new AbortController();
  #current: Connection | undefined;
  #connecting: Promise<Connection> | undefined;

  constructor(options: ReconnectOptions) {
    this.#options = options;
  }

  async connection(): Promise<Connection> {
    if (this.#current?.isOpen) return this.#current;
    this.#connecting ??= this.#connect().finally(() => {
      this.#connecting = undefined;
    });
    return this.#connecting;
  }

  /** For calls that are safe to repeat. */
  async call<Name extends keyof Methods>(
    method: Name,
    ...args: Parameters<Methods[Name]>
  ): Promise<ReturnType<Methods[Name]>> {
    for (let sends = 1; ; sends++) {
      try {
        return await (await this.connection()).call(method, ...args);
      } catch (error) {
        if (!(error instanceof KeeperGoneError) || sends === MOST_SENDS) throw error;
      }
    }
  }

  async close(): Promise<void> {
    this.#closing.abort(new Error("the connection to the keeper has been closed"));
    await this.#connecting?.catch(() => {});
    await this.#current?.close();
  }

  async #connect(): Promise<Connection> {
    const connection = await this.#reach();
    try {
      await this.#options.onConnected(connection);
    } catch (error) {
      await connection.close();
      throw error;
    }
    this.#current = connection;
    void connection.closed.then(() => this.#mend());
    return connection;
  }

  async #reach(): Promise<Connection> {
    const { directory, external } = this.#options;
    const deadline = performance.now() + EXTERNAL_WAIT_MS;
    let spawnFailure: unknown;
    for (let spawns = 0; ; spawns++) {
      this.#closing.signal.throwIfAborted();
      try {
        return await this.#greet(PROTOCOL_VERSION);
      } catch (error) {
        if (!(error instanceof KeeperGoneError) || (!external && spawns === MOST_SPAWNS)) throw spawnFailure ?? error;
      }
      if (external && performance.now() > deadline) {
        throw new Error(`no keeper is listening in ${directory.path}; start "cgwarden keeper" or its systemd unit`);
      }
      // A start also fails while the last keeper is still on its way out, or another is on its way in.
      if (external) await sleep(POLL_MS);
      else {
        await spawnKeeper(directory.path).catch((error) => {
          spawnFailure = error;
          return sleep(POLL_MS * 2 ** spawns);
        });
      }
    }
  }

  async #greet(version: number): Promise<Connection> {
    const connection = new Connection(this.#options.directory.socket, version, this.#options.onEvent);
    try {
      this.pid = (await connection.greeted).pid;
      return connection;
    } catch (error) {
      if (error instanceof VersionRefusedError && error.version < version) return this.#greet(error.version);
      throw error;
    }
  }

  /** Tasks block once their pipes are full, so a new keeper cannot wait for the next call. */
  async #mend(): Promise<void> {
    const { signal } = this.#closing;
    if (!signal.aborted) this.#options.onProblem("the keeper has died; a new one adopts its tasks");
    while (!signal.aborted) {
      try {
        await this.connection();
        return;
      } catch (error) {
        if (!signal.aborted) this.#options.onProblem(`cannot replace the keeper: ${(error as Error).message}`);
        await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
      }
    }
  }
}
