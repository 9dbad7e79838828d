import { constants } from "node:os";
import { native } from "./native.ts";
import { type SyscallName, syscallNumber } from "./numbers.ts";

/** A string is passed as a C string, and bytes by their address, so the kernel can write to them. */
export type SyscallArgument = number | bigint | string | Uint8Array;

/** The address of `bytes`. It holds for as long as the caller keeps a reference to them. */
export function addressOf(bytes: Uint8Array): bigint {
  return bytes.length === 0 ? 0n : native().koffi.address(bytes);
}

/** Reversed, so that of two names for one number the first wins. */
const ERRNO_NAMES = new Map(
  Object.entries(constants.errno)
    .map(([name, errno]) => [errno, name] as const)
    .reverse(),
);

/** The name of an errno, such as `ENOENT` for 2. */
export function errnoName(errno: number): string {
  return ERRNO_NAMES.get(errno) ?? `E${errno}`;
}

/** Makes a system call and returns the kernel's answer as it is: a failure is a negative errno. */
export function trySyscall(name: SyscallName, ...args: SyscallArgument[]): number {
  const number = syscallNumber(name);
  const { koffi, syscall } = native();
  const words: (number | bigint)[] = [0, 0, 0, 0, 0, 0];
  const strings: Uint8Array[] = [];
  for (let index = 0; index < args.length; index++) {
    let argument = args[index] as SyscallArgument;
    if (typeof argument === "string") {
      if (argument.includes("\0")) return -constants.errno.EINVAL;

      argument = Buffer.from(`${argument}\0`);
      strings.push(argument);
    }
    words[index] = typeof argument === "object" ? addressOf(argument) : argument;
  }
  const result = Number(syscall(number, ...words));
  // Keeps the bytes referenced until the kernel has read them.
  strings.length = 0;
  return result === -1 ? -koffi.errno() : result;
}

/** Makes a system call. A failure throws an error with `code`, `errno` and `syscall`, as `node:fs` does. */
export function syscall(name: SyscallName, ...args: SyscallArgument[]): number {
  const result = trySyscall(name, ...args);
  if (result >= 0) return result;
  const code = errnoName(-result);
  const path = args.find((argument) => typeof argument === "string");
  throw Object.assign(new Error(`${code}: ${name}${path === undefined ? "" : ` '${path}'`}`), {
    code,
    errno: result,
    syscall: name,
  });
}
