import { formatDeviceRule } from "@cgwarden/core";
import { expect, test } from "vitest";
import { runcStyle } from "../../test/programs.ts";
import { asm, assemble, decompileDeviceProgram } from "../index.ts";

const { call, exit, jumpIf, label, load, move } = asm;
const rulesOf = (program) => decompileDeviceProgram(program)?.map(formatDeviceRule);
const allowUnless = (...statements) => assemble([move("w0", 0), ...statements, move("w0", 1), label("deny"), exit()]);

test("what runc compiles from an empty list denies every device", () => {
  expect(rulesOf(runcStyle())).toEqual([]);
});

test("another compiler's program is decoded by what it does", () => {
  const program = runcStyle({ accessBits: 1 }, { major: 1, minor: 3 }, { major: 136 }, { minor: 9, accessBits: 2 });
  expect(rulesOf(program)).toEqual(["c *:* m", "c *:9 r", "c 1:3 rwm", "c 136:* rwm"]);
});

test("a program that allows all but a few devices is decoded as denials", () => {
  const program = allowUnless(load("r2", "u32", "r1", 4), jumpIf("r2", "==", 8, "deny"));
  expect(rulesOf(program)).toEqual(["a *:* rwm", "deny b 8:* rwm", "deny c 8:* rwm"]);
});

test.each([
  ["a range of numbers", [load("r2", "u32", "r1", 4), jumpIf("r2", ">", 8, "deny")]],
  ["a part of a number", [load("r2", "u8", "r1", 4), jumpIf("r2", "==", 8, "deny")]],
  ["a helper's result", [call(15)]],
])("a program that depends on %s is not guessed at", (_, statements) => {
  expect(rulesOf(allowUnless(...statements))).toBeUndefined();
});
