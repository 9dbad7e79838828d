import type { Socket } from "node:net";
import { BurstWatch } from "../util/memory/bursts.ts";
import { handBackMemory } from "../util/memory/hand-back.ts";
import type { LocalHost } from "./host/local-host.ts";
import type { Run } from "./host/run.ts";
import { type Methods, type Opening, type Request, receive, send } from "./protocol.ts";
import { Sessions } from "./sessions.ts";
import { PROTOCOL_VERSION } from "./versions.ts";

type Handlers = {
  [Name in keyof Methods]: (...args: Parameters<Methods[Name]>) => Promise<ReturnType<Methods[Name]>> | undefined;
};

interface ServerListeners {
  onAgentGone(): void;
  /** Before each is served. */
  onRequest(): void;
}

const MOST_KEPT_NOTICES = 8;
const BURST_RUNS = 100;

/** Serves a `LocalHost` to the agent. A run's events go to the connection that last asked for the run. */
export class KeeperServer {
  readonly #host: LocalHost;
  readonly #sessions = new Sessions();
  readonly #agents = new Set<Socket>();
  readonly #followers = new Map<string, Socket>();
  readonly #awaited = new WeakSet<Run>();
  /** Notices that came while no agent followed their run. */
  readonly #notices = new Map<string, string[]>();
  readonly #bursts = new BurstWatch(BURST_RUNS, handBackMemory);
  readonly #listeners: ServerListeners;

  constructor(host: LocalHost, listeners: ServerListeners) {
    this.#host = host;
    this.#listeners = listeners;
    host.onNotice((id, message) => {
      const follower = this.#followers.get(id);
      if (follower !== undefined) send(follower, { event: "notice", id, message });
      else this.#notices.set(id, [...(this.#notices.get(id) ?? []), message].slice(-MOST_KEPT_NOTICES));
    });
  }

  get hasAgent(): boolean {
    return this.#agents.size > 0;
  }

  accept(socket: Socket): void {
    // A broken connection also closes, which is handled.
    socket.on("error", () => {});
    let handlers: Handlers | undefined;
    receive<Opening | Request>(socket, (message) => {
      if (handlers !== undefined) void this.#answer(socket, handlers, message as Request);
      else if ("session" in message) {
        process.nextTick(() => this.#sessions.connect(message.session, message.stream, socket));
        return "raw";
      } else {
        const asked = "version" in message ? message.version : 0;
        const isSpoken = asked >= 1 && asked <= PROTOCOL_VERSION;
        send(socket, { version: isSpoken ? asked : PROTOCOL_VERSION, pid: process.pid });
        if (isSpoken) handlers = this.#admit(socket);
        else socket.end();
      }
      return undefined;
    });
  }

  async #answer(socket: Socket, handlers: Handlers, { call, method, args }: Request): Promise<void> {
    try {
      if (!Object.hasOwn(handlers, method)) throw new Error(`the keeper has no method ${JSON.stringify(method)}`);
      this.#listeners.onRequest();
      const handler = handlers[method] as (...args: readonly unknown[]) => unknown;
      send(socket, { call, result: await handler(...args) });
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      send(socket, { call, error: { message, code } });
    }
  }

  #admit(agent: Socket): Handlers {
    const host = this.#host;
    const sessions = this.#sessions;
    this.#agents.add(agent);
    agent.on("close", () => {
      this.#agents.delete(agent);
      for (const [id, follower] of this.#followers) if (follower === agent) this.#followers.delete(id);
      sessions.killAllOf(agent);
      this.#listeners.onAgentGone();
    });
    return {
      start: async (task) => this.#follow(agent, task.id, await host.start(task)),
      recover: async (task, cgroupPids, wasOutputHeld) => {
        const run = await host.recover(task, cgroupPids, wasOutputHeld);
        this.#deliverNotices(agent, task.id);
        return run && this.#follow(agent, task.id, run);
      },
      retain: async (ids) => {
        await host.retain(new Set(ids));
        for (const id of this.#notices.keys()) if (host.find(id) === undefined) this.#notices.delete(id);
      },
      mountSecrets: (directory, sizeMB) => host.mountSecrets(directory, sizeMB),
      unmountSecrets: (directory) => host.unmountSecrets(directory),
      signal: (id, signal) => host.find(id)?.signal(signal),
      killTree: (id) => host.find(id)?.killTree(),
      stats: async (id) => (await host.find(id)?.stats()) ?? {},
      flushLogs: (id) => host.find(id)?.flushLogs(),
      acknowledge: async (id) => {
        await host.find(id)?.acknowledge();
        this.#followers.delete(id);
        this.#notices.delete(id);
        this.#bursts.count(1);
      },
      exec: async (id, request, number) => {
        const session = await host.find(id)?.exec(request);
        if (session === undefined) throw Object.assign(new Error("the task is not running"), { code: "ESRCH" });
        sessions.add(number, session, agent);
        void session.exited.then((exit) => send(agent, { event: "sessionExit", session: number, exit }));
      },
      resizeSession: async (number, rows, columns) => sessions.find(number)?.resize(rows, columns),
      killSession: async (number) => sessions.kill(number),
    };
  }

  /** The exit may be sent before the reply that names the pid. */
  #follow(agent: Socket, id: string, run: Run): { pid: number } {
    if (agent.destroyed) return { pid: run.pid };
    this.#followers.set(id, agent);
    this.#deliverNotices(agent, id);
    if (run.hasEnded || !this.#awaited.has(run)) {
      this.#awaited.add(run);
      void run.exited.then((exit) => {
        const follower = this.#followers.get(id);
        if (follower !== undefined) send(follower, { event: "exit", id, exit });
      });
    }
    return { pid: run.pid };
  }

  #deliverNotices(agent: Socket, id: string): void {
    for (const message of this.#notices.get(id) ?? []) send(agent, { event: "notice", id, message });
    this.#notices.delete(id);
  }
}
