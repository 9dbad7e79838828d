import { native } from "./native.ts";

// These are glibc's. musl's malloc hands pages back by itself, and has neither function.

const M_TRIM_THRESHOLD = -1;
const TRIM_THRESHOLD_BYTES = 128 * 1024;

/** Makes malloc hand its free pages back to the kernel. */
export function trimHeap(): void {
  findFunction("malloc_trim", ["size_t"])?.(0);
}

/** Left alone, the threshold rises to 64 MiB for each thread, and `trimHeap` reaches only the main thread's. */
export function pinTrimThreshold(): void {
  findFunction("mallopt", ["int", "int"])?.(M_TRIM_THRESHOLD, TRIM_THRESHOLD_BYTES);
}

function findFunction(name: string, parameters: string[]): ((...args: number[]) => number) | undefined {
  const libc = native().koffi.load(null);
  try {
    return libc.func(name, "int", parameters);
  } catch {
    return undefined;
  }
}
