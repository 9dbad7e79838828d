import { addressOf, syscall } from "./syscall.ts";

/** A 64-bit field at `offset` in `holder` that must contain the address of `target` during a system call. */
export interface Pointer {
  readonly holder: Uint8Array;
  readonly offset: number;
  readonly target: Uint8Array;
}

/** `bpf(command, attr, attr.length)`. The kernel may write to `attr` and to each pointer's target. */
export function bpf(command: number, attr: Uint8Array, pointers: readonly Pointer[] = []): number {
  for (const pointer of pointers) patch(pointer, addressOf(pointer.target));
  try {
    return syscall("bpf", command, attr, attr.length);
  } finally {
    // This also keeps the targets referenced until the kernel is done with them.
    for (const pointer of pointers) patch(pointer, 0n);
  }
}

function patch({ holder, offset }: Pointer, address: bigint): void {
  new DataView(holder.buffer, holder.byteOffset, holder.byteLength).setBigUint64(offset, address, true);
}
