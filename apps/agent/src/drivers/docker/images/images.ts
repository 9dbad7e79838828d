import { createReadStream, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Clock, sleep } from "@cgwarden/core";
import type { EngineConfig } from "../../../config/engine-config.ts";
import { messageOf, PassingError, UserError } from "../../../model/errors.ts";
import { formatDuration } from "../../../model/units.ts";
import type { RunSpec } from "../../../ports/driver.ts";
import { unlessAborted } from "../../../util/waiting.ts";
import type { ContainerConfig, ImageRequest, RegistryAuth } from "../config/container-config.ts";
import type { Engine } from "../engine/engine.ts";
import { liesIn } from "../spec/mounts.ts";
import { findImage, type ImageCollector, type LocalImage } from "./collector.ts";
import { findCredentials } from "./credentials.ts";
import { PullProgress, pullImage, readMessages } from "./pull.ts";
import { parseReference } from "./reference.ts";

interface Parts {
  readonly engine: Engine;
  readonly plugin: EngineConfig;
  readonly collector: ImageCollector;
  readonly clock: Clock;
  notify(run: string, message: string): void;
}

interface SharedPull {
  readonly done: Promise<void>;
  readonly progress: PullProgress;
  readonly abort: AbortController;
  waiting: number;
}

/** A task keeps ten events, so the reports grow rarer. */
const FIRST_REPORT_MS = 5000;
const LONGEST_REPORT_GAP_MS = 120_000;

/** Brings each run's image to the host. */
export class Images {
  readonly #parts: Parts;
  /** By name, platform and credentials, so that one task's wrong password fails no other. */
  readonly #pulls = new Map<string, SharedPull>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** As in Nomad, `latest` is fetched for every run. */
  async ensure(run: RunSpec<ContainerConfig>, signal: AbortSignal): Promise<void> {
    const { engine, notify } = this.#parts;
    const { image } = run.config;
    const present = await findImage(engine, image.name, signal);
    if (present && !image.forcePull && !image.platform && parseReference(image.name).version !== "latest") return;
    if (image.archive) return this.#load(run, image.archive, present, signal);
    const auth = image.auth ?? (await this.#credentials(run, signal));
    notify(run.id, `Downloading image ${image.name}`);
    const key = JSON.stringify([image.name, image.platform, auth]);
    const pull = this.#pulls.get(key) ?? this.#startPull(image, auth, present);
    this.#pulls.set(key, pull);
    pull.waiting++;
    try {
      await this.#waitFor(pull, run, signal);
    } finally {
      if (--pull.waiting === 0) {
        this.#pulls.delete(key);
        pull.abort.abort();
      }
    }
  }

  async #credentials(
    { id, config: { image } }: RunSpec<ContainerConfig>,
    signal: AbortSignal,
  ): Promise<RegistryAuth | undefined> {
    try {
      return await findCredentials(parseReference(image.name).registry, this.#parts.plugin, signal);
    } catch (error) {
      if (!image.authSoftFail || signal.aborted) throw error;
      this.#parts.notify(id, `${messageOf(error)}; pulling with no credentials`);
      return undefined;
    }
  }

  #startPull(image: ImageRequest, auth: RegistryAuth | undefined, before: LocalImage | undefined): SharedPull {
    const { engine, plugin } = this.#parts;
    const [abort, progress] = [new AbortController(), new PullProgress()];
    const options = { auth, progress, silenceMs: plugin.pullActivityTimeoutMs, signal: abort.signal };
    const done = pullImage(engine, image, options).then(() => this.#noteArrival(image.name, before));
    return { done, progress, abort, waiting: 0 };
  }

  /** Each run has its own deadline. The pull goes on for as long as any waits. */
  async #waitFor(
    { done, progress }: SharedPull,
    { id, config }: RunSpec<ContainerConfig>,
    signal: AbortSignal,
  ): Promise<void> {
    const { clock, plugin, notify } = this.#parts;
    const { name, pullTimeoutMs = plugin.pullTimeoutMs } = config.image;
    const over = new AbortController();
    const report = async (): Promise<void> => {
      for (
        let [leftMs, gapMs] = [pullTimeoutMs, FIRST_REPORT_MS];
        leftMs > 0;
        gapMs = Math.min(2 * gapMs, LONGEST_REPORT_GAP_MS)
      ) {
        await sleep(clock, Math.min(gapMs, leftMs), over.signal);
        if (over.signal.aborted) return;
        leftMs -= gapMs;
        if (leftMs > 0) notify(id, `Downloading image ${name}: ${progress}`);
      }
      throw new PassingError(
        `cannot pull ${name} within ${formatDuration(pullTimeoutMs)} (image_pull_timeout): ${progress}`,
      );
    };
    await unlessAborted(Promise.race([done, report()]), signal).finally(() => over.abort());
  }

  async #load(
    run: RunSpec<ContainerConfig>,
    archive: string,
    before: LocalImage | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const { engine, plugin } = this.#parts;
    const { name, pullTimeoutMs: timeoutMs = plugin.pullTimeoutMs } = run.config.image;
    const path = join(run.taskDirectory, "local", archive);
    if (!liesIn(dirname(run.taskDirectory), path) || !statSync(path, { throwIfNoEntry: false })?.isFile())
      throw new UserError(`load names ${JSON.stringify(archive)}, which is no file in the task's local folder`);
    const body = createReadStream(path);
    const call = { what: `load ${archive}`, body, query: { quiet: "true" }, signal, timeoutMs };
    await engine.stream("POST", "/images/load", call, readMessages).finally(() => body.destroy());
    await this.#noteArrival(name, before);
  }

  async #noteArrival(name: string, before: LocalImage | undefined): Promise<void> {
    const after = await findImage(this.#parts.engine, name);
    if (!after) throw new UserError(`the image that was fetched is not called ${name}`);
    this.#parts.collector.notePulled(name, before, after);
  }
}
