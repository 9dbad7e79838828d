import { FunctionError, fromJson, func, parseTemplate, Struct, TemplateError, typed, variadic } from "../src/index.ts";

// The same data and functions as in judge.go.
const point = (type, X, Name, tags) =>
  new Struct(
    type,
    { X, Name, Tags: typed("[]string", tags) },
    { Plus: func(["int"], (n) => BigInt.asIntN(64, X + n)), Upper: func([], () => Name.toUpperCase()) },
  );

const data = new Map(
  Object.entries({
    ...{ i: 3n, zero: 0n, f: 2.5, s: "héllo <w>", empty: "", yes: true, none: null },
    list: [1n, "two", 3, null, []],
    words: typed("[]string", ["b", "a", ""]),
    nothing: typed("[]string", [], { isNil: true }),
    m: fromJson({ b: 1, a: { i: 7 }, none: null }, { integers: true }),
    names: typed("map[string]string", fromJson({ z: "last", é: "accent", A: "first" })),
    ports: typed("map[int]string", new Map().set(80n, "http").set(9n, "x")),
    point: point("main.Point", 4n, "p", ["t"]),
    label: new Struct("main.Label", { Text: "l" }, { String: func([], () => "<l>") }),
  }),
);

const functions = {
  repeat: func(["int", "string"], (count, text) => text.repeat(Number(count & 3n))),
  half: func(["float"], (value) => value / 2),
  list: variadic([], "any", (items) => items.map((item) => item ?? null)),
  fail: func([], () => {
    throw new FunctionError("failed");
  }),
  pointer: func([], () => point("*main.Point", 5n, "q", [])),
  adder: func([], () => func(["int", "int"], (a, b) => BigInt.asIntN(64, a + b))),
};

/** The text, or null for an error. */
export function outcome({ text, missingKey = "default", left = "", right = "" }) {
  try {
    return parseTemplate(text, { leftDelimiter: left, rightDelimiter: right }).render(data, { functions, missingKey });
  } catch (error) {
    if (error instanceof TemplateError) return null;
    throw error;
  }
}
