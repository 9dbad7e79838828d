import { type Release, UnsupportedLimitError } from "@cgwarden/core";
import {
  type Cgroupfs,
  fieldOf,
  freezeTimeout,
  killProcesses,
  type Lifecycle,
  retry,
  type Site,
} from "@cgwarden/core/internal";

/** A group that will not freeze is killed unfrozen, and again in the next round. */
const FREEZE_BEFORE_KILL_MS = 200;

export class V2Lifecycle implements Lifecycle {
  readonly #fs: Cgroupfs;
  readonly #has: (file: string) => boolean;

  constructor(fs: Cgroupfs, has: (file: string) => boolean) {
    this.#fs = fs;
    this.#has = has;
  }

  #state({ placed }: Site, key: "populated" | "frozen"): boolean {
    return fieldOf(this.#fs.readIfPresent(`${placed}/cgroup.events`), key) === 1;
  }

  isPopulated(site: Site): boolean {
    return this.#state(site, "populated");
  }

  watchPopulated({ placed }: Site, listener: () => void): Release {
    return this.#fs.ports.events.watchFile(`${placed}/cgroup.events`, listener);
  }

  activity({ placed }: Site): string | undefined {
    return fieldOf(this.#fs.readIfPresent(`${placed}/cpu.stat`), "usage_usec")?.toString();
  }

  isFrozen({ placed }: Site): boolean {
    return this.#fs.readIfPresent(`${placed}/cgroup.freeze`) === "1";
  }

  async freeze(site: Site): Promise<void> {
    if (!this.#has("cgroup.freeze")) {
      throw new UnsupportedLimitError([{ limit: "freeze", reason: "cgroup v2 has a freezer only from Linux 5.2" }]);
    }
    if (await this.#tryFreeze(site)) return;
    this.thaw(site);
    throw freezeTimeout(this.#fs, site.placed as string);
  }

  #tryFreeze(site: Site, patienceMs?: number): Promise<boolean> {
    const fs = this.#fs;
    fs.write(`${site.placed}/cgroup.freeze`, "1");
    return retry(fs.ports.clock, () => fieldOf(fs.read(`${site.placed}/cgroup.events`), "frozen") === 1, patienceMs);
  }

  thaw({ placed }: Site): void {
    if (this.#has("cgroup.freeze")) this.#fs.write(`${placed}/cgroup.freeze`, "0");
  }

  async signalAll(site: Site): Promise<void> {
    const fs = this.#fs;
    if (this.#has("cgroup.kill")) {
      for (const directory of site.directories) fs.writeIfPresent(`${directory}/cgroup.kill`, "1");
    } else if (fs.exists(`${site.placed}/cgroup.freeze`)) {
      try {
        await this.#tryFreeze(site, FREEZE_BEFORE_KILL_MS);
        killProcesses(fs, site.directories);
      } finally {
        fs.writeIfPresent(`${site.placed}/cgroup.freeze`, "0");
      }
    } else killProcesses(fs, site.directories);
  }
}
