import { execFileSync } from "node:child_process";
import { systemPorts } from "@cgwarden/cgroups";
import type { KernelPorts } from "@cgwarden/core";
import { tempDir } from "@cgwarden/vm/guest";

/** The operations of replay.c: mkdir, rmdir, exists, read, write, subdirectories, lock and unlock. */
type Operation = "m" | "d" | "e" | "r" | "w" | "s" | "l" | "u";

export interface Call {
  readonly operation: Operation;
  readonly path: string;
  readonly text: string;
  readonly failed: boolean;
}

const real = systemPorts();
const files = { ...real.files };
const locks = { ...real.locks };
/** The real ports, with nothing in between except while `record` runs. */
export const ports: KernelPorts = { ...real, files, locks };

/** What `action` asks of the kernel through `ports`, so that the peer is sure to make the same calls. */
export async function record(action: () => Promise<unknown>): Promise<Call[]> {
  const calls: Call[] = [];
  const note = <Result>(operation: Operation, path: string, text: string, call: () => Result): Result => {
    let failed = true;
    try {
      const result = call();
      failed = result === false;
      return result;
    } finally {
      calls.push({ operation, path, text, failed });
    }
  };
  files.mkdir = (path) => note("m", path, "", () => real.files.mkdir(path));
  files.rmdir = (path) => note("d", path, "", () => real.files.rmdir(path));
  files.exists = (path) => note("e", path, "", () => real.files.exists(path));
  files.read = (path) => note("r", path, "", () => real.files.read(path));
  files.write = (path, text) => note("w", path, text, () => real.files.write(path, text));
  files.writeBlocking = async (path, text) => files.write(path, text);
  files.listDirectories = (path) => note("s", path, "", () => real.files.listDirectories(path));
  locks.tryLock = (path, mode) => {
    const slot = `${calls.length}`;
    const release = note("l", path, slot, () => real.locks.tryLock(path, mode));
    return release && (() => note("u", path, slot, release));
  };
  try {
    await action();
    return calls;
  } finally {
    Object.assign(files, real.files);
    Object.assign(locks, real.locks);
  }
}

/** Compiles the peer. The function that it returns makes the calls from C and gives the milliseconds. */
export function buildPeer(): (calls: readonly Call[]) => number {
  const program = `${tempDir()}/replay`;
  execFileSync("gcc", ["-O2", "-o", program, `${import.meta.dirname}/replay.c`]);
  return (calls) => {
    const input = calls.map(({ operation, path, text }) => `${operation}\t${path}\t${text}\n`).join("");
    const [milliseconds, failures] = execFileSync(program, { input, encoding: "utf8" }).split(" ").map(Number);
    const expected = calls.filter(({ failed }) => failed).length;
    if (calls.length === 0 || failures !== expected) {
      throw new Error(`${failures} of ${calls.length} calls failed in C, and ${expected} in the library`);
    }
    return milliseconds as number;
  };
}
