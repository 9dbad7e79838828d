import type { ALU, CONDITION } from "./opcodes.ts";

/** Operands are unsigned and `bits` wide; the caller truncates the result. */
type Operation<Result> = (left: bigint, right: bigint, bits: number) => Result;

const { asIntN } = BigInt;

// Division by zero gives zero, and the remainder is then the dividend.
export const OPERATIONS: Readonly<Record<keyof typeof ALU, Operation<bigint>>> = {
  "+=": (left, right) => left + right,
  "-=": (left, right) => left - right,
  "*=": (left, right) => left * right,
  "/=": (left, right) => (right === 0n ? 0n : left / right),
  "%=": (left, right) => (right === 0n ? left : left % right),
  "|=": (left, right) => left | right,
  "&=": (left, right) => left & right,
  "^=": (left, right) => left ^ right,
  "<<=": (left, right, bits) => left << (right % BigInt(bits)),
  ">>=": (left, right, bits) => left >> (right % BigInt(bits)),
  "s>>=": (left, right, bits) => asIntN(bits, left) >> (right % BigInt(bits)),
  "=": (_, right) => right,
};

export const COMPARISONS: Readonly<Record<keyof typeof CONDITION, Operation<boolean>>> = {
  "==": (left, right) => left === right,
  "!=": (left, right) => left !== right,
  ">": (left, right) => left > right,
  ">=": (left, right) => left >= right,
  "<": (left, right) => left < right,
  "<=": (left, right) => left <= right,
  "&": (left, right) => (left & right) !== 0n,
  "s>": (left, right, bits) => asIntN(bits, left) > asIntN(bits, right),
  "s>=": (left, right, bits) => asIntN(bits, left) >= asIntN(bits, right),
  "s<": (left, right, bits) => asIntN(bits, left) < asIntN(bits, right),
  "s<=": (left, right, bits) => asIntN(bits, left) <= asIntN(bits, right),
};

export function reverseBytes(value: bigint, bits: number): bigint {
  let reversed = 0n;
  for (let shift = 0n; shift < bits; shift += 8n) reversed = (reversed << 8n) | ((value >> shift) & 0xffn);
  return reversed;
}
