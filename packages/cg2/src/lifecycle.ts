import { type Release, UnsupportedLimitError } from "@cgwarden/core";
import { retry } from "@cgwarden/core/util";
import { type Cgroupfs, fieldOf, freezeTimeout, killProcesses, type Lifecycle, type Location } from "@cgwarden/engine";

/** A group that will not freeze is killed unfrozen, and again in the next round. */
const FREEZE_BEFORE_KILL_MS = 200;

export class V2Lifecycle implements Lifecycle {
  readonly #fs: Cgroupfs;
  readonly #has: (file: string) => boolean;

  constructor(fs: Cgroupfs, has: (file: string) => boolean) {
    this.#fs = fs;
    this.#has = has;
  }

  #state({ placed }: Location, key: "populated" | "frozen"): boolean {
    return fieldOf(this.#fs.readIfPresent(`${placed}/cgroup.events`), key) === 1;
  }

  isPopulated(location: Location): boolean {
    return this.#state(location, "populated");
  }

  watchPopulated({ placed }: Location, listener: () => void): Release {
    return this.#fs.ports.events.watchFile(`${placed}/cgroup.events`, listener);
  }

  activity({ placed }: Location): string | undefined {
    return fieldOf(this.#fs.readIfPresent(`${placed}/cpu.stat`), "usage_usec")?.toString();
  }

  isFrozen({ placed }: Location): boolean {
    return this.#fs.readIfPresent(`${placed}/cgroup.freeze`) === "1";
  }

  async freeze(location: Location): Promise<void> {
    if (!this.#has("cgroup.freeze")) {
      throw new UnsupportedLimitError([{ limit: "freeze", reason: "cgroup v2 has a freezer only from Linux 5.2" }]);
    }
    if (await this.#tryFreeze(location)) return;
    this.thaw(location);
    throw freezeTimeout(this.#fs, location.placed as string);
  }

  #tryFreeze(location: Location, patienceMs?: number): Promise<boolean> {
    const fs = this.#fs;
    fs.write(`${location.placed}/cgroup.freeze`, "1");
    return retry(
      fs.ports.clock,
      () => fieldOf(fs.read(`${location.placed}/cgroup.events`), "frozen") === 1,
      patienceMs,
    );
  }

  thaw({ placed }: Location): void {
    if (this.#has("cgroup.freeze")) this.#fs.write(`${placed}/cgroup.freeze`, "0");
  }

  async signalAll(location: Location): Promise<void> {
    const fs = this.#fs;
    if (this.#has("cgroup.kill")) {
      for (const directory of location.directories) fs.writeIfPresent(`${directory}/cgroup.kill`, "1");
    } else if (fs.exists(`${location.placed}/cgroup.freeze`)) {
      try {
        await this.#tryFreeze(location, FREEZE_BEFORE_KILL_MS);
        killProcesses(fs, location.directories);
      } finally {
        fs.writeIfPresent(`${location.placed}/cgroup.freeze`, "0");
      }
    } else killProcesses(fs, location.directories);
  }
}
