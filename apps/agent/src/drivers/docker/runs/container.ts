import { constants } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { type Stats, sleep } from "@cgwarden/core";
import { Serial } from "@cgwarden/core/util";
import { messageOf, UserError } from "../../../model/errors.ts";
import type { RunSpec } from "../../../ports/driver.ts";
import type { DriverNetwork, ExecRequest, ExecSession, TaskExit, TaskProcess } from "../../../ports/task-host.ts";
import { waitUpTo } from "../../../util/waiting.ts";
import { watchOwnOomKills } from "../cgroup/own-oom-kills.ts";
import { signalDirectly } from "../cgroup/processes.ts";
import { readStats, updateResources } from "../cgroup/through-engine.ts";
import type { ContainerConfig } from "../config/container-config.ts";
import { EngineAway, EngineRefusal, isMissing } from "../engine/engine.ts";
import { followLog } from "../logs/follow.ts";
import { LogCopy } from "../logs/log-copy.ts";
import { beyondEngines, engineResources } from "../spec/resources.ts";
import { execIn } from "./exec.ts";
import { inspect } from "./inspect.ts";
import type { DriverParts } from "./parts.ts";
import type { RunFile } from "./run-file.ts";

const RETRY_MS = 500;
const END_AFTER_KILL_MS = 10_000;

/** A container that has started, as a run of its task. It holds two connections to the engine, and no process. */
export class Container implements TaskProcess {
  readonly pid: number;
  readonly stopSignal: NodeJS.Signals;
  /** Once its log is copied too, since the engine's goes with the container. */
  readonly exited: Promise<TaskExit>;
  readonly acknowledge: () => Promise<void>;
  readonly #parts: DriverParts;
  readonly #run: RunSpec<ContainerConfig>;
  readonly #file: RunFile;
  readonly #id: string;
  readonly #exit: Promise<TaskExit>;
  readonly #ended = new AbortController();
  readonly #updates = new Serial();
  #wasKilled = false;

  constructor(
    parts: DriverParts,
    run: RunSpec<ContainerConfig>,
    file: RunFile,
    forget: (after: Promise<unknown>) => Promise<void>,
  ) {
    const { container = "", pid = 0, stopSignal = "", where } = file.state;
    this.#parts = parts;
    this.#run = run;
    this.#file = file;
    this.#id = container;
    this.pid = pid;
    this.stopSignal = signalCalled(stopSignal) ?? "SIGTERM";
    const sawOomKill =
      parts.engine.name === "podman" && where !== "inside-v2" ? watchOwnOomKills(pid, container) : undefined;
    this.#exit = this.#waitForExit()
      .then((exit) => (sawOomKill?.() ? { ...exit, oomKilled: true } : exit))
      .finally(() => this.#ended.abort());
    const copied = this.#copyLog().catch((error: unknown) =>
      parts.notify(run.id, `cannot copy the log: ${messageOf(error)}`),
    );
    const over = Promise.all([this.#exit, copied]);
    // Letting go is no exit.
    this.exited = over.then(([exit]) => (parts.closed.aborted ? new Promise(() => {}) : exit));
    this.acknowledge = () => forget(over);
  }

  get ownCgroup(): "inside" | "outside" {
    return this.#file.state.where === "outside" ? "outside" : "inside";
  }

  /** As in Nomad, an address on the engine's default network is not one to advertise unasked. */
  get network(): DriverNetwork {
    const { address } = this.#file.state;
    const { portMap, advertisesIPv6 = false } = this.#run.config;
    if (!address) return { address: "", portMap };
    return { address: address.ip, portMap, autoAdvertise: advertisesIPv6 || !address.isDefault };
  }

  async signal(signal: NodeJS.Signals): Promise<void> {
    if (this.#ended.signal.aborted) return;
    if (signalDirectly(this.pid, this.#id, signal)) {
      this.#wasKilled ||= signal === "SIGKILL";
      return;
    }
    const { engine } = this.#parts;
    try {
      await engine.call("POST", `/containers/${this.#id}/kill`, {
        what: `send ${signal} to the container`,
        query: { signal },
      });
    } catch (error) {
      const hasEnded =
        error instanceof EngineRefusal ? !(await inspect(engine, this.#id))?.State.Running : this.#isKnownDead();
      if (!hasEnded) throw error;
    }
  }

  async killTree(): Promise<void> {
    await this.signal("SIGKILL");
    await waitUpTo(this.#parts.clock, END_AFTER_KILL_MS, this.#exit, this.#ended.signal);
  }

  /** Nothing is known while the engine is away. */
  async stats(): Promise<Stats> {
    return readStats(this.#parts.engine, this.#id).catch((error: unknown) => {
      if (error instanceof EngineAway || error instanceof EngineRefusal) return {};
      throw error;
    });
  }

  exec(request: ExecRequest): Promise<ExecSession> {
    return execIn(this.#parts, this.#id, request);
  }

  async flushLogs(): Promise<void> {
    await this.exited;
  }

  updateLimits(): Promise<void> {
    return this.#updates.run(async () => {
      const { engine } = this.#parts;
      const { confinement } = this.#run;
      const { where = "outside", resources: from } = this.#file.state;
      if (this.#ended.signal.aborted || !from) return;
      const limits = confinement.limits();
      const lost = where === "outside" && confinement.isStrict ? beyondEngines(limits) : [];
      if (lost.length > 0) throw new UserError(`${engine.name} cannot enforce ${lost.join(" or ")}`);
      const resources = engineResources(
        limits,
        where,
        where === "outside" ? await confinement.allowedCores() : undefined,
      );
      if (isDeepStrictEqual(resources, from)) return;
      try {
        await updateResources(engine, this.#id, from, resources);
      } catch (error) {
        if (error instanceof EngineRefusal && !(await inspect(engine, this.#id))?.State.Running) return;
        throw error;
      }
      if (!this.#ended.signal.aborted) this.#file.save({ resources });
    });
  }

  /** With no engine to ask. Root can see every process of a container that is in our tree. */
  #isKnownDead(): boolean {
    return this.#wasKilled || this.ownCgroup === "inside";
  }

  async #waitForExit(): Promise<TaskExit> {
    const { engine, clock, closed } = this.#parts;
    const call = { what: "wait for the container", timeoutMs: Number.POSITIVE_INFINITY };
    while (!closed.aborted) {
      try {
        await engine.call("POST", `/containers/${this.#id}/wait`, call);
        // An engine that is stopping may end the wait early.
        const state = (await inspect(engine, this.#id))?.State;
        if (!state) break;
        if (!state.Running) return { code: state.ExitCode, ...(state.OOMKilled && { oomKilled: true }) };
      } catch (error) {
        if (isMissing(error)) break;
      }
      await sleep(clock, RETRY_MS, closed);
    }
    if (!closed.aborted)
      this.#parts.notify(this.#run.id, "someone has removed the container, so its exit code is unknown");
    return {};
  }

  async #copyLog(): Promise<void> {
    const { engine, plugin, clock, closed, onOutput } = this.#parts;
    const { id, logs, config } = this.#run;
    if (!logs || plugin.disableLogCollection) return;
    const notify = (message: string): void => this.#parts.notify(id, message);
    const copy = new LogCopy(logs, {
      notify,
      saved: this.#file.state.log,
      save: (log) => this.#file.save({ log }),
      onOutput: onOutput && ((stream, bytes) => onOutput(id, stream, bytes)),
    });
    const following = { engine, clock, closed, notify, container: this.#id, ended: this.#ended.signal };
    await followLog(copy, { ...following, hasTerminal: config.container.Tty ?? false }).finally(() => copy.close());
  }
}

/** An image gives its stop signal as `SIGQUIT`, `QUIT` or `3`. */
function signalCalled(text: string): NodeJS.Signals | undefined {
  const matches = ([name, number]: [string, number]): boolean =>
    [name, name.slice(3), `${number}`].includes(text.toUpperCase());
  return Object.entries(constants.signals).find(matches)?.[0] as NodeJS.Signals | undefined;
}
