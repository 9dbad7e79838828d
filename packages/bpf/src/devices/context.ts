import { InvalidInputError } from "@cgwarden/core";
import { decode, type Instruction } from "../instruction.ts";
import { execute, type Observer } from "../interpreter.ts";

/** `struct bpf_cgroup_dev_ctx`. The first word has the access bits in its high half and the type in its low half. */
export const CONTEXT = { accessAndType: 0, major: 4, minor: 8 } as const;
export const TYPE_CODE = { b: 1, c: 2 } as const;
export const ALL_ACCESS = 7;
const ACCESS_BIT = { r: 2, w: 4, m: 1 } as const;

export type DeviceType = keyof typeof TYPE_CODE;

/** One `open()` or `mknod()`, as the kernel puts it to a device program. */
export interface DeviceAccess {
  readonly type: DeviceType;
  readonly major: number;
  readonly minor: number;
  /** Any of `r`, `w` and `m` (mknod). */
  readonly access: string;
}

export function accessBits(access: string): number {
  return Object.entries(ACCESS_BIT).reduce((bits, [letter, bit]) => (access.includes(letter) ? bits | bit : bits), 0);
}

export function accessLetters(bits: number): string {
  return Object.entries(ACCESS_BIT).reduce((letters, [letter, bit]) => (bits & bit ? letters + letter : letters), "");
}

/** Whether `program` allows the access. Throws `ProgramFaultError` for a program that cannot be run here. */
export function runDeviceProgram(program: Uint8Array, request: DeviceAccess): boolean {
  const { type, major, minor, access } = request;
  if (type !== "b" && type !== "c") throw new InvalidInputError("device type", type, "expected b or c");
  if (typeof access !== "string" || !/^[rwm]*$/.test(access)) {
    throw new InvalidInputError("access", access, "expected any of r, w and m");
  }
  for (const id of [major, minor]) {
    if (id !== id >>> 0) throw new InvalidInputError("device number", id, "expected an unsigned 32-bit integer");
  }
  return allows(decode(program), request);
}

export function allows(instructions: readonly Instruction[], request: DeviceAccess, observe?: Observer): boolean {
  const { type, major, minor, access } = request;
  const context = Uint32Array.of((accessBits(access) << 16) | TYPE_CODE[type], major, minor);
  return (execute(instructions, new Uint8Array(context.buffer), observe) & 1n) === 1n;
}
