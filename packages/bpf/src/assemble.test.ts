import { InvalidInputError } from "@cgwarden/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { everyInstruction } from "../test/programs.ts";
import { asm, assemble, disassemble } from "./index.ts";

const {
  alu,
  atomic,
  call,
  exit,
  jump,
  jumpFar,
  jumpIf,
  label,
  load,
  loadConstant,
  move,
  moveSigned,
  negate,
  store,
  swapBytes,
} = asm;

test.each([
  ["5402 0000 ffff0000", "w2 &= 65535", alu("w2", "&=", 0xffff)],
  ["b401 0000 ffffffff", "w1 = -1", move("w1", 0xffff_ffff)],
  ["0fa3 0000 00000000", "r3 += r10", alu("r3", "+=", "r10")],
  ["c701 0000 3f000000", "r1 s>>= 63", alu("r1", "s>>=", 63)],
  ["3f21 0100 00000000", "r1 s/= r2", alu("r1", "s/=", "r2")],
  ["bf21 1000 00000000", "r1 = (s16)r2", moveSigned("r1", "r2", 16)],
  ["8401 0000 00000000", "w1 = -w1", negate("w1")],
  ["dc01 0000 10000000", "r1 = be16 r1", swapBytes("r1", "be", 16)],
  ["d701 0000 40000000", "r1 = bswap64 r1", swapBytes("r1", "bswap", 64)],
  ["6114 0400 00000000", "r4 = *(u32 *)(r1 +4)", load("r4", "u32", "r1", 4)],
  ["91a4 ffff 00000000", "r4 = *(s8 *)(r10 -1)", load("r4", "s8", "r10", -1)],
  ["7a0a f8ff 05000000", "*(u64 *)(r10 -8) = 5", store("u64", "r10", -8, 5)],
  ["6b2a feff 00000000", "*(u16 *)(r10 -2) = r2", store("u16", "r10", -2, "r2")],
  ["c321 0000 00000000", "lock *(u32 *)(r1 +0) += r2", atomic("add", "u32", "r1", 0, "r2")],
  ["db21 0000 f1000000", "r0 = atomic64_cmpxchg((u64 *)(r1 +0), r0, r2)", atomic("cmpxchg", "u64", "r1", 0, "r2")],
  ["1801 0000 02000000 0000 0000 01000000", "r1 = 0x100000002", loadConstant("r1", 0x1_0000_0002n)],
  ["8500 0000 0f000000", "call unknown#15", call(15)],
  ["9500 0000 00000000", "exit", exit()],
])("%s is %s", (bytes, text, statement) => {
  const program = assemble([statement]);
  expect(Buffer.from(program).toString("hex")).toBe(bytes.replaceAll(" ", ""));
  expect(disassemble(program)).toBe(`   0: (${bytes.slice(0, 2)}) ${text}\n`);
});

test("labels resolve forwards and backwards, counting a 64-bit constant as two slots", () => {
  const program = assemble([
    label("top"),
    jumpIf("w1", "s<", -1, "end"),
    loadConstant("r0", -1n),
    jump("top"),
    jumpFar("top"),
    call("end"),
    label("end"),
    exit(),
  ]);
  expect(disassemble(program)).toBe(`\
   0: (c6) if w1 s< 0xffffffff goto pc+5
   1: (18) r0 = 0xffffffffffffffff
   3: (05) goto pc-4
   4: (06) gotol pc-5
   5: (85) call pc+0
   6: (95) exit
`);
});

test.each([
  ["a jump to a missing label", () => assemble([jump("nowhere"), exit()])],
  ["a jump past the end", () => assemble([jump("end"), label("end")])],
  ["a jump too far for 16 bits", () => assemble([jump("end"), ...Array(2 ** 15).fill(exit()), label("end"), exit()])],
  ["a label defined twice", () => assemble([label("a"), label("a"), exit()])],
  ["a register that does not exist", () => move("r11", 0)],
  ["a write to the frame pointer", () => move("r10", 0)],
  ["registers of different widths", () => move("r1", "w2")],
  ["a constant that 64 bits would sign-extend", () => move("r1", 0xffff_ffff)],
  ["a fraction", () => move("r1", 0.5)],
  ["a constant beyond 64 bits", () => loadConstant("r1", 2n ** 64n)],
  ["an offset beyond 16 bits", () => load("r1", "u8", "r2", 2 ** 15)],
  ["a shift as wide as the register", () => alu("w1", "<<=", 32)],
  ["a division by zero", () => alu("r1", "%=", 0)],
  ["an unknown operator", () => alu("r1", "toString", 1)],
  ["a program cut short", () => disassemble(new Uint8Array(12))],
])("%s is refused", (_, build) => {
  expect(build).toThrow(InvalidInputError);
});

test("every instruction that assembles has a listing", () => {
  expect(disassemble(everyInstruction)).not.toMatch(/invalid|undefined/);
});

test("any bytes give a listing", () => {
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 8, maxLength: 8 }), (bytes) => {
      expect(disassemble(bytes)).toMatch(/^ {3}0: \([0-9a-f]{2}\) (?!.*undefined).+\n$/);
    }),
    { seed: 2, numRuns: 2000 },
  );
});
