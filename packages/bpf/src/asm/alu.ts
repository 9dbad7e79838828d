import { InvalidInputError } from "@cgwarden/core";
import { ALU, BYTE_SWAP, CLASS, FROM_REGISTER, NEGATE } from "../opcodes.ts";
import {
  inRange,
  isWide,
  lookUp,
  type Operand,
  type Register,
  type Register64,
  type Statement,
  statement,
  withOperand,
  writableRegister,
} from "./operands.ts";

/** The signed forms, which need Linux 6.6, share the unsigned ones' codes and differ in the offset. */
const OPERATORS = { ...ALU, "s/=": ALU["/="], "s%=": ALU["%="] } as const;
const SWAPS = { le: CLASS.alu32, be: CLASS.alu32 | FROM_REGISTER, bswap: CLASS.alu64 } as const;

function classOf(register: Register): number {
  return isWide(register) ? CLASS.alu64 : CLASS.alu32;
}

/** `alu("w2", "&=", 0xffff)`. The register's name picks 32 or 64 bits. */
export function alu<R extends Register>(target: R, operator: keyof typeof OPERATORS, operand: Operand<R>): Statement {
  const destination = writableRegister(target);
  const code = lookUp("operator", OPERATORS, operator);
  if (operand === 0 && (code === ALU["/="] || code === ALU["%="])) {
    throw new InvalidInputError("divisor", operand, "the verifier refuses division by a constant zero");
  }
  if (typeof operand === "number" && /<<|>>/.test(operator)) inRange("shift", operand, 0, isWide(target) ? 63 : 31);
  const offset = Object.hasOwn(ALU, operator) ? 0 : 1;
  return statement({ ...withOperand(classOf(target) | code, target, operand), destination, offset });
}

export function move<R extends Register>(target: R, operand: Operand<R>): Statement {
  return alu(target, "=", operand);
}

/** Sign-extends the low `bits` of `source`. Needs Linux 6.6. */
export function moveSigned<R extends Register>(
  target: R,
  source: Exclude<Operand<R>, number>,
  bits: 8 | 16 | 32,
): Statement {
  const destination = writableRegister(target);
  const offset = checkedWidth(bits, isWide(target) ? [8, 16, 32] : [8, 16]);
  return statement({ ...withOperand(classOf(target) | ALU["="], target, source), destination, offset });
}

export function negate(target: Register): Statement {
  return statement({ destination: writableRegister(target), opcode: classOf(target) | NEGATE });
}

/** Converts to little or big endian; `bswap` (Linux 6.6) swaps on any host. */
export function swapBytes(target: Register64, order: keyof typeof SWAPS, bits: 16 | 32 | 64): Statement {
  return statement({
    opcode: lookUp("byte order", SWAPS, order) | BYTE_SWAP,
    destination: writableRegister(target, "r"),
    immediate: checkedWidth(bits, [16, 32, 64]),
  });
}

function checkedWidth(bits: number, widths: readonly number[]): number {
  if (!widths.includes(bits)) throw new InvalidInputError("width", bits, `expected one of ${widths.join(", ")}`);
  return bits;
}
