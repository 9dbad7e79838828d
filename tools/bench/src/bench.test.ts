import { expect, test } from "vitest";
import { interleave, median } from "./measure.ts";
import { formatRows, meetsTarget } from "./report.ts";

test("the median of an even count lies between the middle two", () => {
  expect(median([10, 1, 2, 4])).toBe(3);
  expect(median([10, 9, 100])).toBe(10);
});

test("contenders take turns in alternating order, and the warm-up does not count", async () => {
  const calls = [];
  const contender = (name, samples) => () => calls.push(name) && samples.shift();
  const medians = await interleave({ a: contender("a", [99, 1, 3]), b: contender("b", [99, 4, 6]) }, { rounds: 2 });
  expect(calls.join("")).toBe("abbaab");
  expect(medians).toEqual({ a: 2, b: 5 });
});

test("a target is judged in the direction of the measure", () => {
  const row = { measure: "start", unit: "ms", ours: 10, peer: 25, target: 2 };
  expect(meetsTarget(row)).toBe(true);
  expect(meetsTarget({ ...row, moreIsBetter: true })).toBe(false);
  expect(meetsTarget({ ...row, ours: Number.NaN })).toBe(false);
  expect(formatRows("crun", [{ ...row, target: 3 }])).toContain("| 2.5          | 3: MISSED |");
});
