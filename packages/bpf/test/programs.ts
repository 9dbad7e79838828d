import { asm, assemble } from "../src/index.ts";

const { alu, atomic, exit, jump, jumpIf, label, load, loadConstant, move, negate, store, swapBytes } = asm;
export const OPERATORS = ["+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "<<=", ">>=", "s>>=", "="];
export const CONDITIONS = ["==", "!=", ">", ">=", "<", "<=", "&", "s>", "s>=", "s<", "s<="];
const ATOMICS = ["add", "or", "and", "xor", "fetch_add", "fetch_or", "fetch_and", "fetch_xor", "xchg", "cmpxchg"];

/** Makes a register's value unknown to the verifier, which would otherwise delete the branches that it can predict. */
const unknown = (register) => [
  load(register, "u32", "r1", 4),
  load("r9", "u32", "r1", 8),
  alu(register, "*=", "r9"),
  alu(register, "*=", "r9"),
  alu(register, "-=", "r9"),
];

/** Every instruction of Linux 6.1 that the verifier accepts and leaves as it is. */
export const everyInstruction = assemble([
  ...unknown("r2"),
  ...unknown("r3"),
  ...OPERATORS.flatMap((operator) => [
    alu("r2", operator, 7),
    alu("w2", operator, operator.includes(">") || operator.includes("<") ? 31 : -7),
  ]),
  // The verifier wraps a division by a register in a test for zero.
  ...OPERATORS.filter((operator) => !/[/%]/.test(operator)).flatMap((operator) => [
    alu("r2", operator, "r3"),
    alu("w2", operator, "w3"),
  ]),
  negate("r2"),
  negate("w2"),
  ...[16, 32, 64].flatMap((bits) => [swapBytes("r2", "be", bits), swapBytes("r2", "le", bits)]),
  loadConstant("r4", 0xfedc_ba98_7654_3210n),
  ...["u64", "u32", "u16", "u8"].flatMap((size) => [
    store(size, "r10", -8, -5),
    store(size, "r10", -16, "r2"),
    load("r4", size, "r10", -8),
  ]),
  move("r0", 0),
  ...ATOMICS.flatMap((operation) => [
    atomic(operation, "u64", "r10", -8, "r4"),
    atomic(operation, "u32", "r10", -8, "r4"),
  ]),
  ...CONDITIONS.flatMap((condition) =>
    [
      ["r2", -9],
      ["w2", 9],
      ["r2", "r3"],
      ["w2", "w3"],
    ].flatMap(([left, right]) => [...unknown("r2"), ...unknown("r3"), jumpIf(left, condition, right, "deny")]),
  ),
  move("w0", 1),
  jump("end"),
  label("deny"),
  move("w0", 0),
  label("end"),
  exit(),
]);

/** The shape that runc compiles: the fields are loaded once, and each rule tests type, access, major and minor. */
export function runcStyle(...devices) {
  return assemble([
    load("r2", "u32", "r1", 0),
    alu("w2", "&=", 0xffff),
    load("r3", "u32", "r1", 0),
    alu("w3", ">>=", 16),
    load("r4", "u32", "r1", 4),
    load("r5", "u32", "r1", 8),
    ...devices.flatMap(({ major, minor, accessBits }, index) => [
      jumpIf("r2", "!=", 2, `${index}`),
      ...(accessBits ? [move("w1", "w3"), alu("w1", "&=", accessBits), jumpIf("r1", "!=", "r3", `${index}`)] : []),
      ...(major === undefined ? [] : [jumpIf("r4", "!=", major, `${index}`)]),
      ...(minor === undefined ? [] : [jumpIf("r5", "!=", minor, `${index}`)]),
      move("w0", 1),
      exit(),
      label(`${index}`),
    ]),
    move("w0", 0),
    exit(),
  ]);
}
