import fc from "fast-check";
import { expect, test } from "vitest";
import { fileFunctions, HclError, Scope, standardFunctions } from "../src/index.ts";
import { asJson, CASES } from "./expression-cases.ts";
import { problem, run } from "./support.ts";

test.each(CASES.filter(({ expected }) => expected !== "error"))("$expression means what it does in Nomad", (each) => {
  expect(run(asJson(each.expression))).toBe(each.expected);
});

test.each(CASES.filter(({ expected }) => expected === "error"))("$expression is refused, as in Nomad", (each) => {
  expect(() => run(asJson(each.expression))).toThrow(HclError);
});

test("every function has a case that gives a value", () => {
  const text = CASES.flatMap(({ expression, expected }) => (expected === "error" ? [] : expression)).join("\n");
  expect(Object.keys(standardFunctions).filter((name) => !new RegExp(`\\b${name}\\(`).test(text))).toEqual([]);
});

test.each([
  ['1 + "a"', '1:3 Expected a number, but found the text "a".'],
  ["1 / 0", "1:3 Division by zero."],
  ["{ name = 1 }.nmae", '1:13 There is nothing named "nmae" here. Did you mean "name"?'],
  ['[\n  uper("a")]', '2:3 The function "uper" is not supported. Did you mean "upper"?'],
  ['try(bcrypt("a"), "hidden")', '1:5 The function "bcrypt" is not supported.'],
  ["toString(1)", '1:1 The function "toString" is not supported.'],
  ["upper()", "1:1 upper() takes 1 argument, not 0."],
  ['join(",", "a")', '1:1 In join(): Expected a list, but found the text "a".'],
  ['"a ${[1]}"', "1:6 Expected text, but found a list."],
  ["[for item in [1] : itme]", '1:20 There is no variable named "itme" here. Did you mean "item"?'],
  ['yamldecode("&a [*a]")', "1:1 In yamldecode(): An alias refers to itself, or is nested too deeply."],
])("%j says what is wrong and where", (text, expected) => {
  expect(problem(() => run(text))).toBe(expected);
});

test("with no folder, the file functions are refused even inside try", () => {
  const scope = new Scope({ functions: fileFunctions(undefined) });
  expect(problem(() => run('try(file("/etc/hostname"), "")', scope))).toMatch(/file\(\) cannot be used here/);
});

test("integer arithmetic is exact far past 2^53", () => {
  const integer = fc.bigInt(-(2n ** 200n), 2n ** 200n);
  const property = fc.property(integer, integer, integer, (a, b, c) => {
    expect(run(`"=\${${a} * ${b} + ${c}}"`)).toBe(`=${a * b + c}`);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a decimal prints as it was written", () => {
  const property = fc.property(fc.stringMatching(/^(0|[1-9]\d{0,30})\.\d{0,30}[1-9]$/), (decimal) => {
    expect(run(`"=\${${decimal}}"`)).toBe(`=${decimal}`);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("any function, given any values, gives a value or a positioned error", () => {
  const values = [
    "null",
    "true",
    "0",
    "-1",
    "2",
    "0.5",
    "1e300",
    "-9007199254740991",
    '""',
    '"a"',
    '"%5v$1"',
    '"\\"\\n,"',
  ];
  values.push(
    '"10.0.0.0/8"',
    '"::/0"',
    '"9999-12-31T23:59:59Z"',
    '"2000000h"',
    "[]",
    "[null]",
    '[1, "a"]',
    "[[1], {}]",
  );
  values.push("{}", "{ a = null }", "setunion([1])", "range(3)");
  const args = fc.array(fc.constantFrom(...values), { maxLength: 3 });
  const property = fc.property(fc.constantFrom(...Object.keys(standardFunctions)), args, (name, given) => {
    expect(problem(() => run(`${name}(${given})`))).toMatch(/^no problem|^1:\d+ /);
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 5000) });
});
