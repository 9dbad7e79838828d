import type { Cgroup } from "../cgroup.ts";
import type { Machine } from "../machine.ts";
import type { Process } from "../process.ts";

export interface ControlFile {
  /** Gives the text without its last newline, or the lines. Absent for a write-only file. */
  readonly read?: (cgroup: Cgroup, reader: Process) => string | number | bigint | readonly (string | number)[];
  readonly write?: (cgroup: Cgroup, text: string, writer: Process) => void;
  /** Default: in every cgroup. */
  readonly only?: "root" | "child";
  /** Whether this kernel has the file. */
  readonly when?: (machine: Machine) => boolean;
}

export type ControlFiles = Readonly<Record<string, ControlFile>>;

export interface Controller {
  readonly v1?: ControlFiles;
  readonly v2?: ControlFiles;
  /** Called when a v1 cgroup is made, to copy what it inherits. */
  readonly inherit?: (cgroup: Cgroup) => void;
}

export function since(major: number, minor: number): (machine: Machine) => boolean {
  return (machine) => machine.profile.since(major, minor);
}

/** The same files, absent from the root. */
export function belowRoot(files: ControlFiles): ControlFiles {
  return Object.fromEntries(Object.entries(files).map(([name, file]) => [name, { ...file, only: "child" }]));
}

/** Lines of `key value`, leaving out what is undefined. */
export function keyed(values: Readonly<Record<string, number | bigint | undefined>>): string[] {
  return Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : `${key} ${value}`));
}
