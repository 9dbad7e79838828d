import fc from "fast-check";
import { expect, test } from "vitest";
import { compileRegex } from "../src/regex.ts";
import { regexWeight } from "../src/regex-weight.ts";
import { normalize } from "../src/values/text.ts";

test("no pattern compiles to much more than its weight", () => {
  const pieces = [
    "a",
    "(",
    ")",
    "(?:",
    "|",
    "*",
    "?",
    "{30}",
    "{2,9}",
    "{5,}",
    "[)]",
    "[]a]",
    "\\(",
    "\\Q(ab\\E",
    "\\pL",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 9 }), (parts) => {
      const regex = compileRegex(parts.join(""));
      if (typeof regex !== "string") expect(regex.programSize()).toBeLessThan(2 * regexWeight(parts.join("")) + 5);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test("a run of a million marks is normalised in pieces, and up to thirty as a whole", () => {
  const marks = "\u0301\u0316".repeat(500_000);
  expect(normalize(`x${marks}`)).toHaveLength(1_000_001);
  const short = `a${marks.slice(0, 30)} e\u0301`;
  expect(normalize(short)).toBe(short.normalize("NFC"));
});
