import { describe, expect, test } from "vitest";
import {
  dataValue,
  decodeSource,
  evaluate,
  expandBlocks,
  isMapping,
  LIMITS,
  parseExpression,
  parseHcl,
  parseHcl1,
  parseJson,
  Scope,
  standardFunctions,
  type Value,
} from "../src/index.ts";
import { parseDuration } from "../src/internal.ts";
import { problem } from "./support.ts";

const source = (content: string | Uint8Array) => decodeSource(content, "test.hcl");

function json(value: Value): unknown {
  const scope = new Scope({ functions: standardFunctions }).with("value", value);
  return JSON.parse(`${evaluate(parseExpression(source("jsonencode(value)")), scope)}`);
}

describe("a file as editors save it", () => {
  const text = 'a = "é😀"\nb = 2\n';
  test.each([
    ["a byte order mark", Buffer.from(`\ufeff${text}`)],
    ["CRLF", Buffer.from(text.replaceAll("\n", "\r\n"))],
    ["CR", Buffer.from(text.replaceAll("\n", "\r"))],
    ["UTF-16LE", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
    ["UTF-16 and no mark", Buffer.from(text, "utf16le")],
  ])("reads the same with %s", (_, bytes) => {
    expect(source(bytes).text).toBe(text);
  });

  test("is refused at the first bad byte if it is Latin-1", () => {
    expect(problem(() => source(Buffer.from('\na = "é"', "latin1")))).toBe(
      "2:6 The file is not valid UTF-8. Save it as UTF-8.",
    );
  });

  test("is refused past the size limit", () => {
    expect(problem(() => source(Buffer.alloc(LIMITS.fileBytes + 1, " ")))).toMatch(/larger than the limit of 4 MiB/);
  });
});

describe("HCL 2", () => {
  test("blocks keep their order and labels", () => {
    const { blocks } = parseHcl(source('b "10" {}\na x "y z" { n = 1 }\nb "2" {\n}'));
    expect(blocks.map(({ type, labels }) => [type, ...labels])).toEqual([
      ["b", "10"],
      ["a", "x", "y z"],
      ["b", "2"],
    ]);
  });

  test("a dynamic block makes its blocks where it stands, each with its own scope", () => {
    const text = 'a {}\ndynamic "b" {\nfor_each = { y = 2, x = 1 }\nlabels = [b.key]\ncontent { n = b.value }\n}\nc {}';
    const made = expandBlocks(parseHcl(source(text)), new Scope()).map(({ type, labels, body, scope }) => {
      return [type, ...labels, ...body.attributes.map(({ expression }) => evaluate(expression, scope))];
    });
    expect(made).toEqual([["a"], ["b", "x", 1], ["b", "y", 2], ["c"]]);
  });

  test.each([
    ["a {\n  b = 1\n", /^1:1 This block has no closing "}"/],
    ["a = 1\n}", /^2:1 Expected an attribute or a block, but found "}"/],
    ["a =\n", /^1:4 Expected a value, but the line ends/],
    ['a = "x\n', /^1:5 This string has no closing quote/],
    ["a = <<EOT\nx\n", /^1:5 This heredoc has no closing EOT/],
    ["/* a", /^1:1 This comment has no closing/],
    ["a = 1\n\na = 2", /^3:1 "a" is already set on line 1/],
    ["a = 1,\n", /^1:6 .*no commas/],
    ["a = [1 2]", /^1:8 Expected "," or "]"/],
    ["a = “x”", /^1:5 .*U\+201C.*straight double quotes/],
    ["a\u00a0= 1", /^1:2 .*U\+00A0.*special space/],
    ["a = 'x'", /^1:5 .*double quotes/],
    ['a = "😀" b', /^1:9 Expected a new line/],
    ['a = "C:\\dir"', /^1:8 .*For a backslash/],
    ['a = "${HOME:-x}"', /^1:12 .*write "\$\$\{"/],
    ['a = "%{fro x in y}"', /^1:6 .*Did you mean "for"/],
    ['a = "%{endif}"', /^1:6 This "endif" belongs to no directive/],
    ['a "${b}" {}', /^1:3 A label cannot hold/],
    ["a { b {} }", /^1:7 .*A block on one line holds one attribute/],
    ['a {\n"b" = 1\n}', /^2:1 A name in a block cannot be quoted/],
    ["a = 1e999999999", /^1:5 This number is too large/],
  ])("%j is refused where it goes wrong", (text, expected) => {
    expect(problem(() => parseHcl(source(text)))).toMatch(expected);
  });

  test("an error shows the file, line, column and the line itself", () => {
    expect(() => parseHcl(source("a {\n\tb = @\n}"))).toThrow(
      'test.hcl:2:6: Expected a value, but found "@".\n  2 | \tb = @\n    | \t    ^',
    );
  });

  test("an error shows only the nearby part of a long line, and no control characters", () => {
    const text = `a = "${"x".repeat(10_000)}\u001b[2J" @`;
    expect(() => parseHcl(source(text))).toThrow(
      /^test.hcl:1:10012: .*\n {2}1 \| \.\.\.x{1,80}\ufffd\[2J" @\n +\| +\^$/,
    );
  });
});

describe("HCL 1", () => {
  test("takes quoted and dotted keys, commas, labels and literal ${}", () => {
    const text = `a "b" c { d = 1, "e.f" = "\${g}" h.i = [0x10, 010, -1.5,] }\nj = {\n k = true }\nl = <<-EOT\n  x\n  EOT\n`;
    expect(json(dataValue(parseHcl1(source(text))))).toEqual({
      a: { b: { c: { d: 1, "e.f": "${g}", "h.i": [16, 8, -1.5] } } },
      j: { k: true },
      l: "x\n",
    });
  });

  test.each([
    ["a = b", /^1:5 .*Text goes in double quotes/],
    ["a {\n", /^1:3 This block has no closing/],
    ["a\nb = 1", /^2:1 Expected "=" or "{"/],
  ])("%j is refused where it goes wrong", (text, expected) => {
    expect(problem(() => parseHcl1(source(text)))).toMatch(expected);
  });
});

describe("JSON", () => {
  test("__proto__ is a key like any other", () => {
    const value = dataValue(parseJson(source('{"__proto__": 1}')));
    expect(isMapping(value) && [...value.entries]).toEqual([["__proto__", 1]]);
  });

  test.each([
    ['{\n"a": 1\n"b": 2}', /^3:1 Expected "," or "}"/],
    ["{a: 1}", /^1:2 Expected a key in double quotes/],
    ['{"a": "\\x"}', /^1:7 .*bad escape/],
    ["{} {}", /^1:4 Expected the end/],
  ])("%j is refused where it goes wrong", (text, expected) => {
    expect(problem(() => parseJson(source(text)))).toMatch(expected);
  });
});

test.each([
  ["0", 0],
  ["1h30m", 5400e9],
  ["-1.5s", -1.5e9],
  [".5ms1µs", 501_000],
  ["5", undefined],
  ["1d", undefined],
  ["1 s", undefined],
  ["3000000h", undefined],
])("the duration %j is %s nanoseconds", (text, nanos) => {
  expect(parseDuration(text)).toBe(nanos);
});
