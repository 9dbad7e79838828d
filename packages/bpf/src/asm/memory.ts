import { InvalidInputError } from "@cgwarden/core";
import { ATOMIC, ATOMIC_FETCH, CLASS, LOAD_WIDE, MODE, SIZE } from "../opcodes.ts";
import {
  constant,
  lookUp,
  type Register64,
  registerNumber,
  type Statement,
  signedOffset,
  slot,
  statement,
  writableRegister,
} from "./operands.ts";

/** The signed loads need Linux 6.6. */
const LOADS = {
  u8: MODE.memory | SIZE.u8,
  u16: MODE.memory | SIZE.u16,
  u32: MODE.memory | SIZE.u32,
  u64: MODE.memory | SIZE.u64,
  s8: MODE.signed | SIZE.u8,
  s16: MODE.signed | SIZE.u16,
  s32: MODE.signed | SIZE.u32,
} as const;
const ATOMIC_SIZES = { u32: SIZE.u32, u64: SIZE.u64 } as const;
/** All but `add` need Linux 5.12. */
const ATOMICS = {
  ...ATOMIC,
  fetch_add: ATOMIC.add | ATOMIC_FETCH,
  fetch_or: ATOMIC.or | ATOMIC_FETCH,
  fetch_and: ATOMIC.and | ATOMIC_FETCH,
  fetch_xor: ATOMIC.xor | ATOMIC_FETCH,
} as const;

/** `target = *(size *)(base + offset)` */
export function load(target: Register64, size: keyof typeof LOADS, base: Register64, offset: number): Statement {
  return statement({
    opcode: CLASS.ldx | lookUp("size", LOADS, size),
    destination: writableRegister(target, "r"),
    source: registerNumber(base, "r"),
    offset: signedOffset(offset),
  });
}

/** Loads a 64-bit constant, signed or unsigned. It takes two slots. */
export function loadConstant(target: Register64, value: bigint): Statement {
  if (typeof value !== "bigint" || value < -(2n ** 63n) || value >= 2n ** 64n) {
    throw new InvalidInputError("constant", value, "expected a bigint of 64 bits");
  }
  const half = (shift: bigint): number => Number(BigInt.asIntN(32, value >> shift));
  const destination = writableRegister(target, "r");
  return { slots: [slot({ opcode: LOAD_WIDE, destination, immediate: half(0n) }), slot({ immediate: half(32n) })] };
}

/** `*(size *)(base + offset) = value` */
export function store(
  size: keyof typeof SIZE,
  base: Register64,
  offset: number,
  value: Register64 | number,
): Statement {
  const mode = MODE.memory | lookUp("size", SIZE, size);
  const address = { destination: registerNumber(base, "r"), offset: signedOffset(offset) };
  return typeof value === "number"
    ? statement({ ...address, opcode: CLASS.st | mode, immediate: constant(value, size === "u64") })
    : statement({ ...address, opcode: CLASS.stx | mode, source: registerNumber(value, "r") });
}

/** The fetching forms and `xchg` leave the old value in `value`; `cmpxchg` compares with `r0` and leaves it there. */
export function atomic(
  operation: keyof typeof ATOMICS,
  size: keyof typeof ATOMIC_SIZES,
  base: Register64,
  offset: number,
  value: Register64,
): Statement {
  return statement({
    opcode: CLASS.stx | MODE.atomic | lookUp("size", ATOMIC_SIZES, size),
    destination: registerNumber(base, "r"),
    source: registerNumber(value, "r"),
    offset: signedOffset(offset),
    immediate: lookUp("atomic operation", ATOMICS, operation),
  });
}
