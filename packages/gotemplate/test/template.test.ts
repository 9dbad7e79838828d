import { expect, test } from "vitest";
import { fromBytes, func, parseTemplate, TemplateError, toBytes, typed } from "../src/index.ts";
import { CASES } from "./cases.ts";
import { outcome } from "./fixture.ts";

function failure(text, data, options) {
  try {
    parseTemplate(text, { name: "t" }).render(data, options);
  } catch (error) {
    expect(error).toBeInstanceOf(TemplateError);
    return error;
  }
  throw new Error("it rendered");
}

test.each(CASES)("%s", (text, expected) => expect(outcome({ text })).toBe(expected));

test("other delimiters leave braces as text", () => {
  expect(outcome({ text: "{{ a }} [[- .i ]]", left: "[[", right: "]]" })).toBe("{{ a }}3");
});

test("a missing key is no value, the map's zero, or an error", () => {
  const names = typed("map[string]string", new Map());
  const template = parseTemplate("[{{.x}}]");
  expect([template.render(names), template.render(names, { missingKey: "zero" })]).toEqual(["[<no value>]", "[]"]);
  expect(failure("{{.x}}", names, { missingKey: "error" }).reason).toBe('map has no entry for key "x"');
});

test("parsing lists the functions that are not Go's, even in a branch that never runs", () => {
  const { functions } = parseTemplate('{{if false}}\n {{env "a" | len}}{{end}}{{define "d"}}{{key}}{{env}}{{end}}');
  expect([...functions.keys()]).toEqual(["env", "key"]);
  expect(functions.get("env")).toEqual({ line: 2, column: 4 });
});

test.each([
  ["a\n {{if 1}}", "t:2:2: unexpected EOF: this if has no end"],
  ['\r\n{{ "a }}', "t:2:4: unterminated quoted string"],
  ["{{ 1 ", "t:1:1: unclosed action"],
  ["{{if 0}}{{nope}}{{end}}", 't:1:11: function "nope" not defined'],
  ["\n\n{{ 1 | len }}", "t:3:8: error calling len: len of type int"],
])("an error in %j has its position", (text, message) => expect(failure(text).message).toBe(message));

test("a caller's own error passes through", () => {
  const mine = new Error("mine");
  const wait = func([], () => {
    throw mine;
  });
  expect(() => parseTemplate("{{wait}}").render(undefined, { functions: { wait } })).toThrow(mine);
});

test.each(
  [
    ["{{range 9000000000000}}{{end}}", "steps"],
    ['{{define "a"}}{{template "a"}}{{end}}{{template "a"}}', "depth"],
    [`{{${"(".repeat(50_000)}}}`, "depth"],
    ["{{if 1}}".repeat(50_000), "depth"],
    [`{{if 0}}${"{{else if 0}}".repeat(50_000)}`, "depth"],
    ['{{$a := "ab"}}{{range 99}}{{$a = print $a $a}}{{end}}', "size"],
    [`{{range 99999}}${"x".repeat(1000)}{{end}}`, "size"],
    ['{{range 99999}}{{$a := printf "%999999d" 1}}{{end}}', "steps"],
  ].map(([text, limit]) => [text.slice(0, 60), limit, text]),
)("%s is stopped by the limit on %s", (_, limit, text) => {
  expect(failure(text)).toMatchObject({ limit, message: expect.stringContaining("limit") });
});

test("printing is stopped on a value that holds itself, or shares its parts many times over", () => {
  const map = new Map();
  expect(failure("{{.}}", map.set("a", map)).limit).toBe("depth");
  let list = [];
  for (let level = 0; level < 60; level++) list = [list, list];
  expect(failure("{{.}}", list, { limits: { steps: 10_000 } }).limit).toBe("steps");
});

test("bytes that are not UTF-8 come through whole", () => {
  const bytes = Buffer.from("ff41c3a9c3f09f9280eda080efbbbfe282", "hex");
  expect(toBytes(parseTemplate("{{.}}").render(fromBytes(bytes)))).toEqual(bytes);
});
