import { closeSync, constants, openSync } from "node:fs";
import { flock } from "./control-files.ts";

const OPERATIONS = { shared: 1, exclusive: 2 } as const;
const LOCK_NB = 4;
const LOCK_UN = 8;

/**
 * `flock()` on a file or directory that exists. The lock dies with this process, and two locks conflict even within
 * it. Returns a function that releases the lock, or `undefined` when a conflicting one is held.
 */
export function tryLock(path: string, mode: "shared" | "exclusive"): (() => void) | undefined {
  const descriptor = openSync(path, constants.O_RDONLY);
  try {
    flock(descriptor, OPERATIONS[mode] | LOCK_NB, path);
  } catch (error) {
    closeSync(descriptor);
    if ((error as NodeJS.ErrnoException).code === "EAGAIN") return undefined;
    throw error;
  }
  let held = true;
  return () => {
    if (!held) return;
    held = false;
    // Closing alone would leave it locked while a child between fork and exec has a copy of the descriptor.
    flock(descriptor, LOCK_UN, path);
    closeSync(descriptor);
  };
}
