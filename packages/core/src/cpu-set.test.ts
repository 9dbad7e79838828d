import fc from "fast-check";
import { expect, test } from "vitest";
import { formatCpuSet, parseCpuSet, union } from "./cpu-set.ts";
import { InvalidInputError } from "./errors.ts";

test("a list reads back in the kernel's normal form", () => {
  expect(formatCpuSet(parseCpuSet(" 8, 2,0 - 1,1-2\r\n"))).toBe("0-2,8");
  expect(parseCpuSet("\n")).toEqual([]);
});

test.each(["3-1", "-1", "1,", "a", "1.5", "0-99999999999", "1 2"])("%j is refused", (list) => {
  expect(() => parseCpuSet(list)).toThrow(InvalidInputError);
});

test("any set survives formatting and parsing", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(70)), (ids) => {
      expect(parseCpuSet(formatCpuSet(ids))).toEqual(union(ids));
    }),
    { seed: 1 },
  );
});
