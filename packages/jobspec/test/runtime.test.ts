import { describe, expect, test } from "vitest";
import { interpolate, meetsConstraint, parseEnvFile, readDriverConfig, renderTemplate } from "../src/index.ts";
import { CONSTRAINTS, ENV_FILE, TEMPLATES } from "./runtime-cases.ts";
import { problems } from "./support.ts";

const VALUES = new Map(
  Object.entries({ A: "one two", NOMAD_META_B: "${A}", "attr.cpu.arch": "amd64", UP: "..", EVIL: "$(reboot); $&" }),
);
const resolve = (name: string) => VALUES.get(name);

test.each([...CONSTRAINTS, ["a", "unheard_of", "a", false]] satisfies typeof CONSTRAINTS)(
  "the constraint %j %s %j is %s",
  (value, Operand, RTarget, expected) => {
    const node = (name: string) => (name === "meta.x" ? value : undefined);
    expect(meetsConstraint({ LTarget: "${meta.x}", Operand, RTarget }, node)).toBe(expected);
  },
);

test("interpolation fills known names once, and leaves the rest", () => {
  expect(interpolate("${A}|${NOMAD_META_B}|${attr.cpu.arch}|${NOPE}|$A|${EVIL}", resolve)).toBe(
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

  test.each(TEMPLATES)("%j gives %j", (text, expected) => {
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
    expect(parseEnvFile(ENV_FILE.text)).toEqual(ENV_FILE.values);
  });

  test.each(["A=1\nhunter2", 'A=1\nB="hunter2', "A=1\n1B=hunter2"])(
    "%j is refused by line, with no value shown",
    (text) => {
      expect(problems(() => parseEnvFile(text))).toEqual([expect.stringMatching(/^(?!.*hunter2).*Line 2/)]);
    },
  );
});
