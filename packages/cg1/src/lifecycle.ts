import { UnsupportedLimitError } from "@cgwarden/core";
import { retry } from "@cgwarden/core/util";
import { type Cgroupfs, freezeTimeout, killProcesses, type Lifecycle, type Location } from "@cgwarden/engine";
import type { Hierarchies } from "./hierarchies.ts";

/** A group that will not freeze is killed unfrozen, and again in the next round. */
const FREEZE_BEFORE_KILL_MS = 200;
const ROUNDS_BETWEEN_THAWS = 10;

export class V1Lifecycle implements Lifecycle {
  readonly canFreeze: boolean;
  readonly #fs: Cgroupfs;
  readonly #hierarchies: Hierarchies;

  constructor(fs: Cgroupfs, hierarchies: Hierarchies) {
    this.#fs = fs;
    this.#hierarchies = hierarchies;
    this.canFreeze = hierarchies.whyMissing("freezer") === undefined;
  }

  isPopulated({ directories }: Location): boolean {
    const first = directories[0] as string;
    const fs = this.#fs;
    return (
      fs.ownProcesses(first).length > 0 || fs.processes(fs.children(first).map((it) => `${first}/${it}`)).length > 0
    );
  }

  activity(location: Location): string | undefined {
    const directory = this.#hierarchies.directory(location, "cpuacct");
    return directory && this.#fs.readIfPresent(`${directory}/cpuacct.usage`);
  }

  isFrozen(location: Location): boolean {
    const directory = this.#hierarchies.directory(location, "freezer");
    return directory !== undefined && this.#fs.readIfPresent(`${directory}/freezer.state`)?.startsWith("FR") === true;
  }

  async freeze(location: Location): Promise<void> {
    const directory = this.#hierarchies.directory(location, "freezer");
    if (directory === undefined) {
      throw new UnsupportedLimitError([{ limit: "freeze", reason: this.#hierarchies.whyMissing("freezer") as string }]);
    }
    let isFrozen = false;
    try {
      isFrozen = await this.#tryFreeze(directory);
    } finally {
      if (!isFrozen) this.#fs.writeIfPresent(`${directory}/freezer.state`, "THAWED");
    }
    if (!isFrozen) throw freezeTimeout(this.#fs, directory);
  }

  /** A process that forks while it is being frozen can hold the group in FREEZING until it is let go for a moment. */
  #tryFreeze(directory: string, patienceMs?: number): Promise<boolean> {
    const fs = this.#fs;
    const path = `${directory}/freezer.state`;
    const attempt = (round: number): boolean => {
      if (round > 0 && fs.read(path) === "FROZEN") return true;
      const letsGo = round % ROUNDS_BETWEEN_THAWS === ROUNDS_BETWEEN_THAWS - 1;
      fs.write(path, letsGo ? "THAWED" : "FROZEN");
      return fs.read(path) === "FROZEN";
    };
    return retry(fs.ports.clock, attempt, patienceMs);
  }

  thaw(location: Location): void {
    const directory = this.#hierarchies.directory(location, "freezer");
    if (directory !== undefined) this.#fs.write(`${directory}/freezer.state`, "THAWED");
  }

  async signalAll(location: Location): Promise<void> {
    const fs = this.#fs;
    const freezer = this.#hierarchies.directory(location, "freezer");
    if (freezer === undefined || !fs.exists(freezer)) return killProcesses(fs, location.directories);
    try {
      await this.#tryFreeze(freezer, FREEZE_BEFORE_KILL_MS);
      killProcesses(fs, location.directories);
    } finally {
      // A frozen process dies only once thawed, and a child cgroup may be frozen in its own right.
      for (const directory of fs.subtree(freezer)) fs.writeIfPresent(`${directory}/freezer.state`, "THAWED");
    }
  }
}
