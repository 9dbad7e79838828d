import type { CpuSet } from "@cgwarden/core";
import type { Cgroupfs, Layout, LooseTask, OldTree } from "@cgwarden/engine";
import { UUID } from "./names.ts";

const OLD_GROUP = new RegExp(`^${UUID}$`);
const OLD_RESERVATION = new RegExp(`^${UUID}-.`);

/**
 * Before 1.7, Nomad called its cpusets `shared` and `reserved`, a task's cgroups by a random id, and its reserved cpuset
 * `<alloc>-<task>`. It left every `raw_exec` task outside the cpusets.
 */
export class OldV1Tree implements OldTree {
  readonly renames: OldTree["renames"];
  readonly #fs: Cgroupfs;
  readonly #layout: Layout;
  readonly #reserved: string;

  constructor(fs: Cgroupfs, layout: Layout) {
    this.#fs = fs;
    this.#layout = layout;
    this.#reserved = `${layout.splitParent}/reserved`;
    this.renames = [
      { from: `${layout.splitParent}/shared`, to: layout.share },
      { from: this.#reserved, to: layout.reserve },
    ];
  }

  isPresent(): boolean {
    return this.renames.some(({ from }) => this.#fs.exists(from));
  }

  reservations(): Map<string, string> {
    return new Map(this.#fs.children(this.#reserved).map((name) => [name, `${this.#reserved}/${name}`]));
  }

  hasMade(name: string): boolean {
    return OLD_GROUP.test(name) || OLD_RESERVATION.test(name);
  }

  unrecordedCores(): Map<string, CpuSet> {
    return new Map();
  }

  looseTasks(folders: readonly string[]): LooseTask[] {
    const fs = this.#fs;
    const layout = this.#layout;
    const names = layout.pooled ? layout.names().filter((name) => OLD_GROUP.test(name)) : [];
    const placed = new Set(names.length > 0 ? fs.processes(folders) : []);
    return names.flatMap((name) => {
      const { directories } = layout.location(name, "pool");
      const everyone = fs.processes(directories);
      const loose = everyone.filter((pid) => !placed.has(pid));
      if (loose.length === 0) return [];
      // A process's environment is the only tie between such a task and its reservation.
      const reservations = everyone.map((pid) => {
        const [alloc, task] = [fs.variableOf(pid, "NOMAD_ALLOC_ID"), fs.variableOf(pid, "NOMAD_TASK_NAME")];
        return alloc && task ? `${alloc}-${task}` : undefined;
      });
      const isHelper = (pid: number): boolean =>
        !reservations[everyone.indexOf(pid)] && fs.readProcessFile(pid, "comm")?.trim() === "nomad";
      const helpers = loose.filter(isHelper);
      const processes = loose.filter((pid) => !helpers.includes(pid));
      return { name, directories, reservation: reservations.find(Boolean), helpers, processes };
    });
  }

  /** Such a cpuset was empty from the start, so it can go only when every old task left is known to be another. */
  unclaimedReservations(names: readonly string[]): string[] {
    const candidates = this.#layout.pooled ? names.filter((name) => OLD_RESERVATION.test(name)) : [];
    if (candidates.length === 0) return [];
    const onReservedCores = new Set(this.#fs.processes([this.#layout.reserve, this.#reserved]));
    const claims = this.looseTasks([]).flatMap(({ reservation, processes }) => {
      const isPinnedElsewhere = processes.every((pid) => onReservedCores.has(pid));
      return reservation !== undefined || !isPinnedElsewhere ? [reservation] : [];
    });
    return claims.includes(undefined) ? candidates : candidates.filter((name) => claims.includes(name));
  }
}
