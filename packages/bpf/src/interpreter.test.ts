import { expect, test } from "vitest";
import { asm, assemble, ProgramFaultError, runDeviceProgram } from "./index.ts";
import { decode } from "./instruction.ts";
import { execute } from "./interpreter.ts";

const { alu, call, exit, jump, label, load, loadConstant, move, moveSigned, negate, store, swapBytes } = asm;
const run = (...statements) => execute(decode(assemble([...statements, exit()])), new Uint8Array(12));

test.each([
  ["a 32-bit sum wraps and clears the high half", 0n, [move("r0", -1), alu("w0", "+=", 1)]],
  ["a 64-bit constant operand is sign-extended", 2n ** 64n - 2n, [move("r0", -2)]],
  ["division by a zero register gives zero", 0n, [move("r0", 7), move("r2", 0), alu("r0", "/=", "r2")]],
  ["the remainder by zero is the dividend", 7n, [move("r0", 7), move("r2", 0), alu("r0", "%=", "r2")]],
  ["signed division rounds towards zero", 2n ** 32n - 3n, [move("w0", -7), alu("w0", "s/=", 2)]],
  ["a shift count wraps at the width", 2n, [move("r0", 1), move("r2", 33), alu("w0", "<<=", "w2")]],
  ["an arithmetic shift keeps the sign", 0xffff_fffen, [move("w0", -8), alu("w0", "s>>=", 2)]],
  ["a register xored with itself is zero, as in a blinded program", 0n, [alu("r0", "^=", "r0")]],
  ["negation is in two's complement", 0xffff_ffffn, [move("w0", 1), negate("w0")]],
  ["a signed move extends the low bits", 0xffff_ff80n, [move("r2", 0x180), moveSigned("w0", "w2", 8)]],
  ["a byte swap drops the bits above its width", 0x3412n, [move("r0", 0xff_1234), swapBytes("r0", "bswap", 16)]],
  [
    "the stack keeps 64 bits",
    2n ** 63n + 5n,
    [loadConstant("r2", 2n ** 63n + 5n), store("u64", "r10", -512, "r2"), load("r0", "u64", "r10", -512)],
  ],
  ["a signed load extends", 2n ** 64n - 1n, [store("u8", "r10", -1, 0xff), load("r0", "s8", "r10", -1)]],
])("%s", (_, result, statements) => {
  expect(run(...statements)).toBe(result);
});

test.each([
  [/r0 is read before/, []],
  [/out of bounds/, [load("r0", "u32", "r1", 12)]],
  [/out of bounds/, [store("u32", "r1", 0, 1)]],
  [/out of bounds/, [store("u64", "r10", -4, 1)]],
  [/never written/, [load("r0", "u8", "r10", -1)]],
  [/calls are not/, [call(15)]],
  [/loops/, [label("top"), jump("top")]],
])("a faulty program stops with %s", (message, statements) => {
  expect(() => run(...statements)).toThrow(message);
});

test("a program that runs off its end faults, and does not deny", () => {
  const device = { type: "c", major: 1, minor: 3, access: "r" };
  expect(() => runDeviceProgram(assemble([move("r0", 0)]), device)).toThrow(ProgramFaultError);
});
