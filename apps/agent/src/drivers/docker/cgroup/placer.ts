import type { Clock } from "@cgwarden/core";
import { UserError } from "../../../model/errors.ts";
import type { RunSpec } from "../../../ports/driver.ts";
import type { ContainerConfig } from "../config/container-config.ts";
import type { Engine } from "../engine/engine.ts";
import { askFacts, type EngineFacts, whyOutside } from "../engine/facts.ts";
import { beyondEngines, type Whereabouts } from "../spec/resources.ts";

/** Where a container is meant to land. */
export interface Destination {
  readonly where: Whereabouts;
  /** The task's cgroup, as `/proc/<pid>/cgroup` would show it. */
  readonly parent?: string;
  /** For the container's `HostConfig`. */
  readonly fields: object;
  /** Why it is outside a cgroup that the task has. */
  readonly reason?: string | undefined;
}

/**
 * Docker hands a shim that it knows only by name no options, so this runc runs without systemd. containerd looks for the
 * program by the last two parts of the name. That is no promise, so each container's landing is checked.
 */
const RUNC_WITHOUT_SYSTEMD = "cgwarden.runc.v2";
const FACTS_KEPT_MS = 60_000;

/** Works out how to have an engine put a container inside its task's cgroup. */
export class Placer {
  readonly #engine: Engine;
  readonly #clock: Clock;
  #facts: { readonly atMs: number; readonly answer: Promise<EngineFacts> } | undefined;
  #hasStrayed = false;

  constructor(engine: Engine, clock: Clock) {
    this.#engine = engine;
    this.#clock = clock;
  }

  async choose({ cgroup, config, confinement }: RunSpec<ContainerConfig>): Promise<Destination> {
    if (!cgroup) return { where: "outside", fields: {} };
    const facts = await this.#knownFacts();
    const obstacle = this.#hasStrayed
      ? "the engine put an earlier container elsewhere"
      : whyOutside(facts, config.host.Runtime);
    const parent = obstacle ? undefined : await confinement.containerParent();
    if (parent !== undefined) {
      const fields =
        facts.CgroupDriver === "systemd"
          ? { CgroupParent: `${parent}/c.slice`, Runtime: RUNC_WITHOUT_SYSTEMD }
          : { CgroupParent: parent };
      return { where: `inside-v${cgroup.version}`, parent, fields };
    }
    const reason = obstacle ?? "no one path names the task's cgroup in every hierarchy";
    const lost = confinement.isStrict ? beyondEngines(confinement.limits()) : [];
    if (lost.length > 0) throw new UserError(`cannot enforce ${lost.join(" or ")} on a container, as ${reason}`);
    return { where: "outside", fields: {}, reason };
  }

  /** Later containers get their limits through the engine from their first instruction. */
  noteStray(): void {
    this.#hasStrayed = true;
  }

  /** The engine may have come back with other settings. */
  noteFailure(message: string): void {
    this.#facts = undefined;
    this.#hasStrayed ||= message.includes(RUNC_WITHOUT_SYSTEMD);
  }

  #knownFacts(): Promise<EngineFacts> {
    const nowMs = this.#clock.now();
    if (!this.#facts || nowMs - this.#facts.atMs > FACTS_KEPT_MS)
      this.#facts = { atMs: nowMs, answer: askFacts(this.#engine) };
    return this.#facts.answer;
  }
}
