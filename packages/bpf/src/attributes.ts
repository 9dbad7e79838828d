import type { BpfPointer } from "@cgwarden/core";
import { LITTLE_ENDIAN, viewOf } from "./instruction.ts";

// Any kernel takes a longer argument if the tail is zero, and some write results beyond the fields that we set.
const STRUCT_BYTES = 128;

/** `union bpf_attr` or `struct bpf_prog_info`, filled in by byte offset. */
export class Struct {
  readonly bytes = new Uint8Array(STRUCT_BYTES);
  readonly pointers: BpfPointer[] = [];

  /** A number is a 32-bit field, a string an inline name, and a buffer a pointer. */
  constructor(fields: readonly (readonly [offset: number, value: number | string | Uint8Array])[]) {
    for (const [offset, value] of fields) {
      if (typeof value === "number") viewOf(this.bytes).setUint32(offset, value, LITTLE_ENDIAN);
      else if (typeof value === "string") this.bytes.set(Buffer.from(value), offset);
      else this.pointers.push({ holder: this.bytes, offset, target: value });
    }
  }

  word(offset: number): number {
    return viewOf(this.bytes).getUint32(offset, LITTLE_ENDIAN);
  }
}

export function terminatedText(bytes: Uint8Array): string {
  const end = bytes.indexOf(0);
  return Buffer.from(end < 0 ? bytes : bytes.subarray(0, end)).toString();
}

// Offsets and constants from <linux/bpf.h>.
export const COMMAND = { load: 5, attach: 8, detach: 9, openById: 13, info: 15, query: 16 } as const;
export const LOAD = { type: 0, count: 4, code: 8, license: 16, logLevel: 24, logSize: 28, log: 32, name: 48 } as const;
export const ATTACH = { cgroup: 0, program: 4, type: 8, flags: 12, replaced: 16 } as const;
export const QUERY = { cgroup: 0, type: 4, flags: 8, ids: 16, count: 24 } as const;
export const GET_INFO = { descriptor: 0, size: 4, info: 8 } as const;
export const INFO = { id: 4, tag: 8, codeBytes: 20, code: 32, name: 64 } as const;
export const TAG_BYTES = 8;
export const NAME_BYTES = 16;
export const DEVICE_PROGRAM = 15;
export const DEVICE_HOOK = 6;
export const ALLOW_MULTI = 2;
export const REPLACE = 4;
export const QUERY_EFFECTIVE = 1;
