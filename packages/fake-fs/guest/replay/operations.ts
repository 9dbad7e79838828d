// What a replay does, as plain data. `fake-side.ts` and `player.pl` each perform all of it.

/** In a path or a text, `{0}` stands for the pid of worker 0. */
export type Operation =
  | readonly ["mkdir" | "rmdir" | "list" | "read" | "delegate", path: string]
  /** `members` gives the workers in a list of pids. Of `keys`, each of the fake's must be among the kernel's. */
  | readonly ["members" | "keys", path: string]
  /** The first group of each match, sorted. */
  | readonly ["match", path: string, pattern: string]
  | readonly ["rename", from: string, to: string]
  | readonly ["write", path: string, text: string]
  | readonly ["lock", path: string, mode: "shared" | "exclusive"]
  | readonly ["spawn", worker: number, uid: number]
  | readonly ["living"]
  | readonly ["fork", worker: number]
  | readonly ["allocate", worker: number, bytes: number]
  | readonly ["open", worker: number, type: "b" | "c", major: number, minor: number, access: string]
  | readonly ["signal", worker: number, name: NodeJS.Signals]
  | readonly ["load", program: number, hexadecimal: string]
  | readonly ["query", path: string, inherited: number]
  | readonly ["bpf", command: number, path: string, program: number, flags: number, replaced: number];

export interface Step {
  readonly operation: Operation;
  /** One that changes nothing is tried again while the kernel's background work may be under way. */
  readonly changes?: boolean;
  readonly asUser?: boolean;
  /** A file to read back afterwards. */
  readonly wrote?: string;
}

export interface Outcome {
  /** `ok` or an errno. */
  readonly code: string;
  readonly text: string;
}

export const USER = 1000;
export const CGROUP_ROOT = "/sys/fs/cgroup";

/** One line for the player. Only the operations that are `counted` are in its total. */
export function lineOf({ operation, changes, asUser }: Step, { code, text }: Outcome, counted: boolean): string {
  const flags = (changes ? "c" : "") + (asUser ? "u" : "") + (counted ? "n" : "");
  return [flags, code, text, ...operation]
    .map((field) => `${field}`.replace(/[%\t\n]/g, encodeURIComponent))
    .join("\t");
}
