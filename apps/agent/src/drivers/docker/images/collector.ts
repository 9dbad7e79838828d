import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import type { Clock, Release } from "@cgwarden/core";
import type { EngineCollection } from "../../../config/engine-config.ts";
import { messageOf } from "../../../model/errors.ts";
import { type Engine, EngineAway, EngineRefusal, isMissing } from "../engine/engine.ts";

export interface LocalImage {
  readonly Id: string;
  readonly RepoTags?: readonly string[] | null;
}

/** An image that we brought here, and the name that we asked for. */
interface Pulled {
  readonly name: string;
  readonly id: string;
}

interface Parts {
  readonly engine: Engine;
  /** Where the list is kept. */
  readonly path: string;
  readonly settings: EngineCollection;
  readonly clock: Clock;
  warn(message: string): void;
}

const SHORTEST_RETRY_MS = 30_000;

export async function findImage(engine: Engine, name: string, signal?: AbortSignal): Promise<LocalImage | undefined> {
  try {
    return await engine.call<LocalImage>("GET", `/images/${name}/json`, { what: `look for the image ${name}`, signal });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Removes the images that we pulled, once no run has used them for `image_delay`. */
export class ImageCollector {
  readonly #parts: Parts;
  #pulled: Pulled[] = [];
  /** By run, the image's name. */
  readonly #users = new Map<string, string>();
  /** By name. */
  readonly #timers = new Map<string, Release>();
  readonly #removals = new Map<string, Promise<void>>();
  #isClosed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    try {
      if (existsSync(parts.path)) this.#pulled = JSON.parse(readFileSync(parts.path, "utf8"));
    } catch (error) {
      parts.warn(`cannot read ${parts.path}, so the images pulled earlier stay: ${messageOf(error)}`);
    }
  }

  /** Once the restored runs hold theirs. */
  start(): void {
    for (const { name } of this.#pulled) this.#schedule(name);
  }

  /** Resolves once no removal of the image is under way. */
  async hold(run: string, name: string): Promise<void> {
    this.#users.set(run, name);
    this.#timers.get(name)?.();
    await this.#removals.get(name);
  }

  release(run: string): void {
    const name = this.#users.get(run);
    if (this.#users.delete(run) && name) this.#schedule(name);
  }

  /** After a pull. An image that the host had under that name is the operator's, and so are its later versions. */
  notePulled(name: string, before: LocalImage | undefined, after: LocalImage): void {
    const isOurs = (id: string): boolean => this.#pulled.some((image) => image.name === name && image.id === id);
    if (!this.#parts.settings.images || (before && !isOurs(before.Id)) || isOurs(after.Id)) return;
    this.#save([...this.#pulled, { name, id: after.Id }]);
    this.#schedule(name);
  }

  close(): void {
    this.#isClosed = true;
    for (const cancel of this.#timers.values()) cancel();
  }

  #schedule(name: string, delayMs = this.#parts.settings.imageDelayMs): void {
    const { settings, clock } = this.#parts;
    const isWanted = [...this.#users.values()].includes(name) || !this.#pulled.some((image) => image.name === name);
    if (this.#isClosed || !settings.images || isWanted) return;
    const remove = (): void => {
      this.#timers.delete(name);
      this.#removals.set(
        name,
        this.#remove(name).finally(() => this.#removals.delete(name)),
      );
    };
    this.#timers.get(name)?.();
    this.#timers.set(name, clock.after(delayMs, remove));
  }

  /** Never by force, so an image that any container uses stays, and so does a name that someone else gave it. */
  async #remove(name: string): Promise<void> {
    const { engine, settings, warn } = this.#parts;
    try {
      const named = await findImage(engine, name);
      for (const image of this.#pulled.filter((each) => each.name === name)) {
        const isSuperseded = named?.Id !== image.id;
        const found = isSuperseded ? await findImage(engine, image.id) : named;
        if (found && !(isSuperseded && found.RepoTags?.length))
          await engine.call("DELETE", `/images/${isSuperseded ? image.id : name}`, {
            what: `remove the image ${name}`,
          });
        this.#save(this.#pulled.filter((each) => each !== image));
      }
    } catch (error) {
      const isUsual = error instanceof EngineAway || (error instanceof EngineRefusal && error.status === 409);
      if (!isUsual && !this.#isClosed) warn(messageOf(error));
      this.#schedule(name, Math.max(SHORTEST_RETRY_MS, settings.imageDelayMs));
    }
  }

  #save(pulled: Pulled[]): void {
    const { path, warn } = this.#parts;
    this.#pulled = pulled;
    try {
      writeFileSync(`${path}.new`, JSON.stringify(pulled));
      renameSync(`${path}.new`, path);
      // An empty folder tells the next agent that it need not load the driver.
      if (pulled.length === 0) rmSync(path);
    } catch (error) {
      warn(`cannot write ${path}, so a later agent will not collect its images: ${messageOf(error)}`);
    }
  }
}
