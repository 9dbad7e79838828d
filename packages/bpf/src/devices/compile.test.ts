import { DEFAULT_DEVICE_RULES, InvalidInputError, parseDeviceRule } from "@cgwarden/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { anyAccess, anyRules, v1Allows } from "../../test/v1-model.ts";
import { compileDeviceRules, decompileDeviceProgram, disassemble, runDeviceProgram } from "../index.ts";

const compile = (...rules) => compileDeviceRules(rules.map(parseDeviceRule));
const device = (access) => ({ type: "c", major: 1, minor: 3, access });

test("no rules deny every device", () => {
  expect(disassemble(compile())).toBe("   0: (b4) w0 = 0\n   1: (95) exit\n");
});

test("an allowance compiles to a test of each field", () => {
  expect(disassemble(compile("c 10:200 rw"))).toBe(`\
   0: (61) r2 = *(u32 *)(r1 +4)
   1: (55) if r2 != 0xa goto pc+7
   2: (61) r2 = *(u32 *)(r1 +8)
   3: (55) if r2 != 0xc8 goto pc+5
   4: (61) r2 = *(u32 *)(r1 +0)
   5: (54) w2 &= -393217
   6: (55) if r2 != 0x2 goto pc+2
   7: (b4) w0 = 1
   8: (95) exit
   9: (b4) w0 = 0
  10: (95) exit
`);
});

test("for random rules and accesses the program agrees with v1's semantics", () => {
  fc.assert(
    fc.property(anyRules, fc.array(anyAccess, { minLength: 12, maxLength: 12 }), (rules, accesses) => {
      const program = compileDeviceRules(rules);
      expect(accesses.map((access) => runDeviceProgram(program, access))).toEqual(
        accesses.map((access) => v1Allows(rules, access)),
      );
    }),
    { seed: 3, numRuns: 1000 },
  );
});

test("denying writes also denies an open for reading and writing", () => {
  const program = compile("a", "deny c 1:3 w");
  expect(["r", "w", "rw"].map((access) => runDeviceProgram(program, device(access)))).toEqual([true, false, false]);
});

test("rules for the same numbers add up, and rules for different numbers do not", () => {
  expect(runDeviceProgram(compile("c 1:3 r", "c 1:3 w"), device("rw"))).toBe(true);
  expect(runDeviceProgram(compile("c 1:* r", "c 1:3 w"), device("rw"))).toBe(false);
});

test("the order of allowances does not change the program", () => {
  expect(compileDeviceRules(DEFAULT_DEVICE_RULES.toReversed())).toEqual(compileDeviceRules(DEFAULT_DEVICE_RULES));
});

test.each([{ major: -1 }, { minor: 1.5 }, { access: "x" }, { type: "p" }, { type: "a" }, { allow: "yes" }])(
  "a rule with %j is refused",
  (fault) => {
    expect(() => compileDeviceRules([{ ...parseDeviceRule("c 1:3 r"), ...fault }])).toThrow(InvalidInputError);
  },
);

test("more devices than a filter holds are refused", () => {
  expect(() => compile(...Array.from({ length: 1001 }, (_, minor) => `c 1:${minor} r`))).toThrow(/1000 devices/);
});

test("the default set decompiles to itself", () => {
  expect(decompileDeviceProgram(compileDeviceRules(DEFAULT_DEVICE_RULES))).toEqual(DEFAULT_DEVICE_RULES);
});

test("any compiled program decompiles to rules that mean the same", () => {
  fc.assert(
    fc.property(anyRules, fc.array(anyAccess, { minLength: 30, maxLength: 30 }), (rules, accesses) => {
      const decoded = decompileDeviceProgram(compileDeviceRules(rules));
      expect(accesses.map((access) => v1Allows(decoded, access))).toEqual(
        accesses.map((access) => v1Allows(rules, access)),
      );
    }),
    { seed: 4, numRuns: 300 },
  );
});
