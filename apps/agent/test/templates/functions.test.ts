import { readFileSync } from "node:fs";
import { parseTemplate } from "@cgwarden/gotemplate";
import { expect, test } from "vitest";
import { loadFunctions } from "../../src/hooks/template/functions/index.ts";
import { LACKING_FUNCTIONS, PURE_FUNCTIONS, TABLES } from "../../src/hooks/template/functions/names.ts";
import { CASES, outcome, RESULTS_FILE, render } from "./function-cases.ts";

const results = JSON.parse(readFileSync(RESULTS_FILE, "utf8"));

test.each(CASES.map((text, index) => [text, results[index]]))("as in Nomad: %s", async (text, expected) => {
  expect(await outcome(text)).toBe(expected);
});

test("no function is left without a case", () => {
  const used = new Set(CASES.flatMap((text) => [...parseTemplate(text).functions.keys()]));
  expect([...PURE_FUNCTIONS].filter((name) => !used.has(name))).toEqual([]);
});

test.each(Object.entries(TABLES))(
  "one name of %s loads that table alone, and it has the listed names",
  async (_, names) => {
    expect(Object.keys(await loadFunctions(names.slice(0, 1))).sort()).toEqual(names.toSorted());
    expect(names.filter((name) => LACKING_FUNCTIONS.has(name))).toEqual([]);
  },
);

test("each rendering has a scratch pad of its own", async () => {
  const text = '{{ scratch.Key "a" }}{{ scratch.Set "a" 1 }}';
  expect([await render(text), await render(text)]).toEqual(["false", "false"]);
});

const shared = "{{ $l := sprig_list 1 }}{{ range 50 }}{{ $l = sprig_list $l $l }}{{ end }}";
const cycle = '{{ $d := sprig_dict }}{{ $_ := sprig_set $d "d" $d }}';
const long = '{{ $s := sprig_repeat 20000 "a\\n" }}';
const aliases = Array.from({ length: 40 }, (_, n) => `- &a${n + 1} [*a${n}, *a${n}]`).join("\\n");

test.each([
  "{{ loop 9000000000000 }}",
  "{{ sprig_until 9000000000000 }}",
  "{{ sprig_seq 9000000000000 }}",
  '{{ sprig_repeat 9000000000000 "a" }}',
  '{{ indent 9000000000000 "a" }}',
  `${long}{{ sprig_indent 20000 $s }}`,
  `${long}{{ replaceAll "a" $s $s }}`,
  `${long}{{ regexReplaceAll "a" $s $s }}`,
  `${long}{{ sprig_wrapWith 1 $s $s }}`,
  `${long}{{ sprig_until 20000 | sprig_join $s }}`,
  "{{ sprig_until 20000 | sprig_uniq }}",
  "{{ $l := sprig_list 1 }}{{ range 99 }}{{ $l = sprig_concat $l $l }}{{ end }}",
  '{{ define "a" }}{{ executeTemplate "a" }}{{ end }}{{ executeTemplate "a" }}',
  `{{ parseYAML "- &a0 x\\n${aliases}" }}`,
  ...["toJSON", "toYAML", "toTOML", "sprig_toJson", "sprig_deepCopy"].flatMap((name) => [
    `${shared}{{ ${name} $l }}`,
    `${cycle}{{ ${name} $d }}`,
  ]),
  `${shared}{{ sprig_deepEqual $l $l }}`,
  `${cycle}{{ sprig_merge $d $d }}`,
])("a limit stops %s", async (text) => {
  await expect(render(text, { steps: 100_000 })).rejects.toMatchObject({
    limit: expect.any(String),
    message: expect.stringContaining("limit"),
  });
});

test.each(["parseJSON", "parseYAML", "parseInt", "base64Decode", "sprig_urlParse"])(
  "an error of %s does not repeat its input",
  async (name) => {
    const error = await render(`{{ ${name} "//hunter2: [%" }}`).catch((thrown) => thrown);
    expect(error.message).toContain(`error calling ${name}`);
    expect(error.message).not.toContain("hunter2");
  },
);
