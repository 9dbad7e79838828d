import { readFileSync } from "node:fs";

/** The value of `var` in every case. */
const VARIABLES = `{
  n      = 2
  words  = convert(["b", "a", "c"], list(string))
  tags   = convert(["y", "x", "y"], set(string))
  sizes  = convert({ s = 1, l = "3" }, map(number))
  people = convert([
    { name = "ann", age = 30, pets = ["cat", "dog"] },
    { name = "bo", age = "30", pets = ["eel"] },
  ], list(object({ name = string, age = number, pets = list(string) })))
}`;

const table = readFileSync(new URL("expressions.txt", import.meta.url), "utf8");

export const CASES = Array.from(table.matchAll(/^([^#\s].*)\n {2}(.*)$/gm), ([, expression = "", expected = ""]) => ({
  expression,
  expected,
}));

/** An expression that gives the case's value as JSON. */
export function asJson(expression: string): string {
  return `[for var in [${VARIABLES}] : jsonencode(${expression})][0]`;
}
