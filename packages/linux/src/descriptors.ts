// Not through `node:fs`, which in a worker thread warns of each descriptor that it did not both open and close.
import { syscall } from "./syscall.ts";

const AT_FDCWD = -100;
const O_CLOEXEC = 0o2000000;

/** Opens a file that exists. No child inherits it. */
export function openDescriptor(path: string, flags: number): number {
  return syscall("openat", AT_FDCWD, path, flags | O_CLOEXEC);
}

/** Closes a descriptor that came from a system call. */
export function closeDescriptor(descriptor: number): void {
  syscall("close", descriptor);
}
