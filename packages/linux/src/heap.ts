import { native } from "./native.ts";

/** Makes glibc's malloc hand its free pages back to the kernel. musl's does that by itself, and lacks the function. */
export function trimHeap(): void {
  findMallocTrim()?.(0);
}

function findMallocTrim(): ((keptBytes: number) => number) | undefined {
  const libc = native().koffi.load(null);
  try {
    return libc.func("malloc_trim", "int", ["size_t"]);
  } catch {
    return undefined;
  }
}
