import { InvalidInputError } from "@cgwarden/core";
import type { Instruction } from "../instruction.ts";
import { FROM_REGISTER } from "../opcodes.ts";

type RegisterNumber = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10;
export type Register64 = `r${RegisterNumber}`;
/** A register's low half. Writing it clears the high half. */
export type Register32 = `w${RegisterNumber}`;
export type Register = Register64 | Register32;
/** A constant, or a register as wide as `Peer`. */
export type Operand<Peer extends Register> = number | (Peer extends Register64 ? Register64 : Register32);

/** One line of assembly, as the `asm` builders return it. */
export type Statement =
  | { readonly label: string }
  | { readonly slots: readonly Instruction[] }
  | { readonly slot: Instruction; readonly target: string; readonly distanceIn: "offset" | "immediate" };

const FRAME_POINTER = 10;

export function slot(fields: Partial<Instruction>): Instruction {
  return { opcode: 0, destination: 0, source: 0, offset: 0, immediate: 0, ...fields };
}

export function statement(fields: Partial<Instruction>): Statement {
  return { slots: [slot(fields)] };
}

export function isWide(register: Register): boolean {
  return register[0] === "r";
}

export function registerNumber(register: Register, prefix?: string): number {
  if (typeof register !== "string" || !/^[rw](\d|10)$/.test(register)) {
    throw new InvalidInputError("register", register, "expected r0 to r10, or w0 to w10");
  }
  if (prefix && register[0] !== prefix) {
    throw new InvalidInputError("register", register, `expected ${prefix}${register.slice(1)} here`);
  }
  return Number(register.slice(1));
}

export function writableRegister(register: Register, prefix?: string): number {
  const number = registerNumber(register, prefix);
  if (number === FRAME_POINTER) throw new InvalidInputError("register", register, "the frame pointer is read-only");
  return number;
}

export function inRange(field: string, value: number, lowest: number, highest: number): number {
  if (!Number.isInteger(value) || value < lowest || value > highest) {
    throw new InvalidInputError(field, value, `expected an integer from ${lowest} to ${highest}`);
  }
  return value;
}

export function signedOffset(offset: number): number {
  return inRange("offset", offset, -(2 ** 15), 2 ** 15 - 1);
}

/** A 64-bit operation sign-extends its constant, so there 0xffffffff would silently become -1. */
export function constant(value: number, wide: boolean): number {
  return inRange("constant", value, -(2 ** 31), (wide ? 2 ** 31 : 2 ** 32) - 1) | 0;
}

/** The opcode and fields for the right-hand side of an operation on `peer`. */
export function withOperand(opcode: number, peer: Register, operand: Register | number): Partial<Instruction> {
  return typeof operand === "number"
    ? { opcode, immediate: constant(operand, isWide(peer)) }
    : { opcode: opcode | FROM_REGISTER, source: registerNumber(operand, peer[0]) };
}

export function lookUp<Name extends string>(field: string, table: Readonly<Record<Name, number>>, name: Name): number {
  if (!Object.hasOwn(table, name)) {
    throw new InvalidInputError(field, name, `expected one of ${Object.keys(table).join(" ")}`);
  }
  return table[name];
}
