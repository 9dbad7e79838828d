import { describe, expect, test } from "vitest";
import { interpolate, meetsConstraint, parseEnvFile, readDriverConfig, renderTemplate } from "../src/index.ts";
import { problems } from "./support.ts";

const VALUES = new Map(
  Object.entries({ A: "one two", B: "${A}", "attr.cpu.arch": "amd64", UP: "..", EVIL: "$(reboot); $&" }),
);
const resolve = (name: string) => VALUES.get(name);

test.each([
  ["a", "=", "a", true],
  ["a", "is", "b", false],
  [undefined, "==", "a", false],
  [undefined, "!=", "a", true],
  ["a", "not", "a", false],
  ["9", "<", "10", true],
  ["9007199254740993", ">", "9007199254740992", true],
  ["1.50", "<=", "1.5", true],
  ["9a", ">=", "10a", true],
  [undefined, "<", "1", false],
  ["", "is_set", "", true],
  [undefined, "is_set", "", false],
  [undefined, "is_not_set", "", true],
  ["Rack-12", "regexp", "(?i)^rack-[[:digit:]]+$", true],
  [`${"a".repeat(200)}!`, "regexp", "^(a+)+$", false],
  ["a, b,c", "set_contains", "c,a", true],
  ["a,b", "set_contains_all", "a,c", false],
  ["a,b", "set_contains_any", "c, b", true],
  ["a,b", "set_contains_any", "ab", false],
  ["1.10", "version", ">= 1.2, < 2", true],
  ["v1.2.0+build", "version", "1.2", true],
  ["1.9.9", "version", "~> 1.2", true],
  ["1.3.0", "version", "~> 1.2.3", false],
  ["6.1.0-18-amd64", "version", ">= 4.18", false],
  ["6.1.0-18-amd64", "semver", ">= 4.18", true],
  ["1.0.0-beta.11", "version", "> 1.0.0-beta.2", true],
  ["1.0.0-rc.1", "semver", "< 1.0.0", true],
  ["1.0.0-1", "semver", "< 1.0.0-a", true],
  ["soon", "semver", "> 1", false],
  [undefined, "distinct_hosts", "true", true],
  ["a", "unheard_of", "a", false],
])("the constraint %j %s %j is %s", (value, Operand, RTarget, expected) => {
  const node = (name: string) => (name === "meta.x" ? value : undefined);
  expect(meetsConstraint({ LTarget: "${meta.x}", Operand, RTarget }, node)).toBe(expected);
});

test("interpolation fills known names once, and leaves the rest", () => {
  expect(interpolate("${A}|${B}|${attr.cpu.arch}|${NOPE}|$A|${EVIL}", resolve)).toBe(
    "one two|${A}|amd64|${NOPE}|$A|$(reboot); $&",
  );
});

describe("a driver's settings at run time", () => {
  const read = (config: object) =>
    readDriverConfig({ Name: "t", Driver: "raw_exec", Config: { command: "a", ...config } }, (text) =>
      interpolate(text, resolve),
    );

  test("each argument stays one argument, whatever is filled in", () => {
    const args = ["${A}", "${EVIL}", "${ A }", '${env["attr.cpu.arch"]}', "$${A}", "${NOPE:-x}", ""];
    expect(read({ args }).args).toEqual(["one two", "$(reboot); $&", "one two", "amd64", "${A}", "${NOPE:-x}", ""]);
  });

  test("work_dir must still be absolute once it is filled in", () => {
    expect(problems(() => read({ work_dir: "${UP}/etc" }))).toEqual([
      expect.stringMatching(/absolute path, not "..\/etc"/),
    ]);
  });
});

describe("templates", () => {
  const render = (EmbeddedTmpl: string, LeftDelim = "", RightDelim = "") =>
    renderTemplate({ EmbeddedTmpl, LeftDelim, RightDelim }, resolve);

  test.each([
    ['a {{ env "A" }} {{env `B`}} [{{ env "NOPE" }}] ${A} }}', "a one two ${A} [] ${A} }}"],
    ['a \n {{- env "A" -}} \n b', "aone twob"],
    ["a {{/* }} */}} {{- /* c */ -}} b", "a b"],
    ['{{ "{{" }} x {{ `}}` }}', "{{ x }}"],
  ])("%j gives %j", (text, expected) => {
    expect(render(text)).toBe(expected);
  });

  test("other delimiters leave braces alone", () => {
    expect(render('{{ key "a" }} [[ env "A" ]]', "[[", "]]")).toBe('{{ key "a" }} one two');
  });

  test("each other directive is refused with its line", () => {
    expect(problems(() => render('{{ key "a" }}\n{{ env "A" | toUpper }}\n{{ env "A"'))).toEqual([
      expect.stringContaining('{{ key "a" }} on line 1'),
      expect.stringContaining('{{ env "A" | toUpper }} on line 2'),
      expect.stringContaining("on line 3 of the template is never closed"),
    ]);
  });
});

describe("an environment file", () => {
  test("takes comments, export, CRLF and both kinds of quotes", () => {
    const text = `# c\r\nexport A = one two # c\r\n\nB="x\\n\\u00e9 # "\nC=a\\n'b\\'"c"\nD=\nE=a=b`;
    expect(parseEnvFile(text)).toEqual({ A: "one two", B: "x\né # ", C: "a\\nb\\c", D: "", E: "a=b" });
  });

  test.each(["A=1\nhunter2", 'A=1\nB="hunter2', "A=1\n1B=hunter2"])(
    "%j is refused by line, with no value shown",
    (text) => {
      expect(problems(() => parseEnvFile(text))).toEqual([expect.stringMatching(/^(?!.*hunter2).*Line 2/)]);
    },
  );
});
