import { existsSync, statSync } from "node:fs";
import { Readable } from "node:stream";
import { sleep } from "@cgwarden/core";
import { toolFolders } from "../../../cni/installation.ts";
import { messageOf, PassingError, UserError } from "../../../model/errors.ts";
import type { RunSpec } from "../../../ports/driver.ts";
import type { ContainerConfig } from "../config/container-config.ts";
import { isMissing } from "../engine/engine.ts";
import { readMessages } from "../images/pull.ts";
import { ALLOCATION_LABEL, NODE_LABEL, RUN_LABEL } from "../spec/names.ts";
import { hostnameOf } from "../spec/shared-network.ts";
import { inspect } from "./inspect.ts";
import type { DriverParts } from "./parts.ts";
import type { Remover } from "./remover.ts";
import { RunFile } from "./run-file.ts";

type Run = RunSpec<ContainerConfig>;

/** It has no file: the holder's two programs are the host's, so no registry is needed. */
const IMAGE = { repo: "cgwarden-empty", tag: "1" } as const;
const EMPTY_ARCHIVE = Buffer.alloc(1024);
const HOST_FOLDERS = ["/bin", "/sbin", "/lib", "/lib64", "/usr", "/nix/store"];
const NOBODY = "65534";
const INSIDE = "/netns";
const LOOK_EVERY_MS = 5;
const PATIENCE_MS = 60_000;

/** No task's run has this id, as `%` is escaped there. */
export const holderIdOf = (run: string): string => `${run.split(".")[0]}.%network`;

/**
 * Docker puts a container only in the network of another container's first process. So an allocation gets one whose
 * process enters our namespace and sleeps. It owns nothing: if it or the engine goes, the network stays as it is.
 */
export class NetworkHolders {
  readonly #parts: DriverParts;
  readonly #folder: string;
  readonly #remover: Remover;
  /** By the holder's id. */
  readonly #ensuring = new Map<string, Promise<string>>();
  #importing: Promise<unknown> | undefined;

  constructor(parts: DriverParts, folder: string, remover: Remover) {
    this.#parts = parts;
    this.#folder = folder;
    this.#remover = remover;
  }

  /** Gives the id of a container that runs in the allocation's namespace. */
  ensure(run: Run, namespacePath: string): Promise<string> {
    const id = holderIdOf(run.id);
    const ensuring =
      this.#ensuring.get(id) ?? this.#ensure(id, run, namespacePath).finally(() => this.#ensuring.delete(id));
    this.#ensuring.set(id, ensuring);
    return ensuring;
  }

  /** No run of that run's allocation is left. */
  async release(run: string): Promise<void> {
    const file = RunFile.find(this.#folder, holderIdOf(run));
    if (file) await this.#remover.remove(file);
  }

  async #ensure(id: string, run: Run, namespacePath: string): Promise<string> {
    const { engine } = this.#parts;
    const name = `nomad_init_${run.placed.allocation.ID}`;
    const earlier = this.#remover.has(id) ? undefined : RunFile.find(this.#folder, id);
    const found = earlier?.state.container ? await inspect(engine, earlier.state.container) : undefined;
    if (found?.State.Running && isInside(found.State.Pid, namespacePath)) return found.Id;
    if (earlier) await this.#remover.remove(earlier);
    await this.#remover.clearWay(id, name, undefined);

    const file = new RunFile(this.#folder, id);
    file.save({ name });
    const container = await this.#create(name, this.#request(id, run, namespacePath));
    file.save({ container });
    await engine.call("POST", `/containers/${container}/start`, { what: "start the holder of the group's network" });
    await this.#waitForEntry(container, namespacePath);
    return container;
  }

  async #create(name: string, body: object): Promise<string> {
    const { engine } = this.#parts;
    const call = { what: "create the holder of the group's network", query: { name }, body };
    const create = async (): Promise<string> =>
      (await engine.call<{ Id: string }>("POST", "/containers/create", call)).Id;
    try {
      return await create();
    } catch (error) {
      // A create that a killed agent had asked for may have come late. The next attempt removes it first.
      if (!isMissing(error)) throw /already in use/.test(messageOf(error)) ? new PassingError(messageOf(error)) : error;
    }
    const archive = {
      what: "make an empty image",
      query: { ...IMAGE, fromSrc: "-" },
      body: Readable.from([EMPTY_ARCHIVE]),
    };
    this.#importing ??= engine.stream("POST", "/images/create", archive, readMessages).finally(() => {
      this.#importing = undefined;
    });
    await this.#importing;
    return create();
  }

  #request(id: string, run: Run, namespacePath: string): object {
    const bind = (Source: string, Target = Source): object => ({ Type: "bind", Source, Target, ReadOnly: true });
    return {
      Image: `${IMAGE.repo}:${IMAGE.tag}`,
      // Changing its user takes the capabilities away.
      Cmd: ["nsenter", `-n${INSIDE}`, "-S", NOBODY, "-G", NOBODY, "sleep", "2147483647"],
      Env: [`PATH=${toolFolders().join(":")}`],
      Hostname: hostnameOf(run),
      StopSignal: "SIGKILL",
      Labels: { [ALLOCATION_LABEL]: run.placed.allocation.ID, [NODE_LABEL]: this.#parts.node.ID, [RUN_LABEL]: id },
      HostConfig: {
        NetworkMode: "none",
        // An engine may be set to add an init, which would be the first process.
        Init: false,
        Mounts: [
          ...HOST_FOLDERS.filter((path) => existsSync(path)).map((path) => bind(path)),
          bind(namespacePath, INSIDE),
        ],
        CapDrop: ["all"],
        CapAdd: ["sys_admin", "setuid", "setgid"],
        SecurityOpt: ["label=disable", "no-new-privileges"],
        LogConfig: { Type: "none" },
      },
    };
  }

  async #waitForEntry(container: string, namespacePath: string): Promise<void> {
    const { engine, clock, closed } = this.#parts;
    const giveUpAtMs = clock.now() + PATIENCE_MS;
    let state = (await inspect(engine, container))?.State;
    while (state?.Running && clock.now() < giveUpAtMs) {
      if (isInside(state.Pid, namespacePath)) return;
      await sleep(clock, LOOK_EVERY_MS, closed);
      if (closed.aborted || !existsSync(`/proc/${state.Pid}`)) state = (await inspect(engine, container))?.State;
    }
    const problem = `the holder of the group's network did not enter ${namespacePath}`;
    if (!state || state.Running) throw new PassingError(problem);
    const needs = "it needs the host's nsenter and sleep, and an engine that runs as root without userns-remap";
    throw new UserError(`${problem}, and exited with ${state.ExitCode}; ${needs}`);
  }
}

function isInside(pid: number, namespacePath: string): boolean {
  const { ino } = statSync(namespacePath);
  try {
    return statSync(`/proc/${pid}/ns/net`).ino === ino;
  } catch {
    // It has ended.
    return false;
  }
}
