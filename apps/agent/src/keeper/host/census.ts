import { constants } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { trySyscall } from "@cgwarden/linux";
import { allPids, outputsOf } from "./processes.ts";

const F_SETOWN = 8;
const EFD_CLOEXEC = 0o2000000;

let probe = -1;

/**
 * True if no process has `number` as its pid, group or session. `F_SETOWN` is the one call that tells, by looking up
 * the number alone. A kernel before 4.13 takes any, and so the answer is false.
 */
export function isUnused(number: number): boolean {
  if (probe < 0) probe = trySyscall("eventfd2", 0, EFD_CLOEXEC);
  return trySyscall("fcntl", probe, F_SETOWN, number) === -constants.errno.ESRCH;
}

/** Finds processes by a key, which takes reading every one. All who ask in one turn share the reading that follows. */
function census<Key>(keysOf: (pid: number) => readonly Key[]): (keys: readonly Key[]) => Promise<number[]> {
  let next: Promise<Map<Key, number[]>> | undefined;
  async function read(): Promise<Map<Key, number[]>> {
    await nextTurn();
    next = undefined;
    const found = new Map<Key, number[]>();
    for (const pid of allPids()) {
      for (const key of keysOf(pid)) if (!found.get(key)?.push(pid)) found.set(key, [pid]);
    }
    return found;
  }
  return async (keys) => {
    if (keys.length === 0) return [];
    next ??= read();
    const found = await next;
    return keys.flatMap((key) => found.get(key) ?? []);
  };
}

export const findInSessions = census((pid) => [trySyscall("getsid", pid)]);

/** By the names that `/proc/<pid>/fd` has for pipes. */
export const findWriters = census(outputsOf);
