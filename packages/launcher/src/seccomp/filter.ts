import { randomInt } from "node:crypto";
import { constants } from "node:os";
import { LaunchError, type Seccomp } from "@cgwarden/core/launch";
import { syscallNumber } from "@cgwarden/linux";
import { struct32 } from "../table.ts";
import { ARM64, COMMON, FIRST_COMMON, X64 } from "./syscall-names.ts";

export interface Filter {
  readonly program: { readonly count: number; readonly bytes: Uint8Array };
  /** As a call's sixth argument, it lets the launcher's own last calls through. The program never learns it. */
  readonly pass: number;
}

const [LOAD, JUMP_IF_EQUAL, JUMP_IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
/** Offsets in `struct seccomp_data`. */
const [NUMBER, ARCHITECTURE, SIXTH_ARGUMENT] = [0, 4, 56];
const ALLOW = 0x7fff0000;
const ERRNO = 0x50000;
const ACTIONS = { kill: 0x80000000, EPERM: ERRNO + constants.errno.EPERM, ENOSYS: ERRNO + constants.errno.ENOSYS };
const X32_CALLS = 0x40000000;

const words = (text: string): string[] => text.split(/\s+/);
const [own, other, architecture] = process.arch === "arm64" ? [ARM64, X64, 0xc00000b7] : [X64, ARM64, 0xc000003e];
const numbers = new Map([
  ...words(own).map((name, number) => [name, number] as const),
  ...words(COMMON).map((name, index) => [name, FIRST_COMMON + index] as const),
]);
numbers.delete("-");

function numbersOf(name: string): number[] {
  const number = numbers.get(name);
  if (number !== undefined) return [number];
  if (name !== "-" && words(other).includes(name)) return [];
  throw new LaunchError(`seccomp names ${JSON.stringify(name)}, which is not a system call`, { code: "EINVAL" });
}

const op = (code: number, value: number, skipIfTrue = 0, skipIfFalse = 0): number[] => [
  code + (skipIfTrue << 16) + (skipIfFalse << 24),
  value,
];

/** Classic BPF. Calls of another ABI, which would get round a deny list, kill the process. */
export function compileFilter(seccomp: Seccomp): Filter {
  const refusal = ACTIONS[seccomp.action ?? "EPERM"];
  const [names, listed, unlisted] =
    "allow" in seccomp ? [seccomp.allow, ALLOW, refusal] : [seccomp.deny, refusal, ALLOW];
  const named = new Set(names.flatMap(numbersOf));
  const pass = randomInt(2 ** 32, 2 ** 48);
  const needPass = (["write", "execve", "exit_group"] as const)
    .map(syscallNumber)
    .filter((number) => (named.has(number) ? listed : unlisted) !== ALLOW);
  const program = [
    op(LOAD, ARCHITECTURE),
    op(JUMP_IF_EQUAL, architecture, 0, 2),
    op(LOAD, NUMBER),
    op(JUMP_IF_AT_LEAST, X32_CALLS, 0, 1),
    op(RETURN, ACTIONS.kill),
    ...needPass.flatMap((number) => [
      op(JUMP_IF_EQUAL, number, 0, 6),
      op(LOAD, SIXTH_ARGUMENT),
      op(JUMP_IF_EQUAL, pass % 2 ** 32, 0, 3),
      op(LOAD, SIXTH_ARGUMENT + 4),
      op(JUMP_IF_EQUAL, Math.floor(pass / 2 ** 32), 0, 1),
      op(RETURN, ALLOW),
      op(RETURN, refusal),
    ]),
    ...[...named].flatMap((number) => [op(JUMP_IF_EQUAL, number, 0, 1), op(RETURN, listed)]),
    op(RETURN, unlisted),
  ];
  return { program: { count: program.length, bytes: struct32(program.flat()) }, pass };
}
