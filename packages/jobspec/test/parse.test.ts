import { describe, expect, test } from "vitest";
import { completeJob, formatJob, loadJob, type ParseOptions, parseJob } from "../src/index.ts";
import { JOB_FILES, JOBS_DIR, jobWith, problems, pruned, sample } from "./support.ts";

const options = { baseDir: JOBS_DIR };

// `pnpm test:nomad` checks that Nomad prints the same for these files.
test.each(JOB_FILES)("%s is read as recorded", async (name) => {
  const printed = JSON.parse(formatJob(parseJob(sample(name), options)));
  await expect(`${JSON.stringify(pruned(printed), null, 1)}\n`).toMatchFileSnapshot(`jobs/${name}.snap`);
});

test.each(JOB_FILES)("%s comes back the same through its JSON, with or without the wrapper", (name) => {
  const printed = formatJob(parseJob(sample(name), options));
  expect(formatJob(parseJob(printed))).toBe(printed);
  expect(formatJob(parseJob(printed.slice(printed.indexOf(":") + 1, -1)))).toBe(printed);
});

test("JSON may start with a comment, and the order of its keys does not show in the output", () => {
  const printed = formatJob(parseJob('// exported\n{"Meta": {"b": "1", "a": "2"}, "ID": "j"}'));
  expect(printed).toBe(formatJob(parseJob('{"ID": "j", "Meta": {"a": "2", "b": "1"}}')));
});

test("a large integer in a driver's config is printed exactly, and survives JSON.stringify", () => {
  const parsed = parseJob(jobWith({ config: "args = [9007199254740993]" }));
  expect(formatJob(parsed)).toMatch(/ 9007199254740993\n/);
  expect(JSON.stringify(parsed)).toContain('["9007199254740993"]');
});

describe("a file as people save it", () => {
  const clean = sample("everything-we-run.nomad.hcl");
  test.each([
    ["a byte order mark", Buffer.from(`\ufeff${clean}`)],
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["tabs", clean.replace(/^ +(?=[a-z}])/gm, "\t").replaceAll(" = ", "\t=\t")],
    ["no final newline", clean.trimEnd()],
    ["quoted numbers", clean.replace(/(count|priority|size|attempts|static)( +)= (\d+)/g, '$1$2= "$3"')],
    ["UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["decomposed accents", clean.normalize("NFD")],
  ])("gives the same job with %s", (_, content) => {
    expect(loadJob(content)).toEqual(loadJob(clean));
  });
});

describe("variables", () => {
  const value = (declaration: string, given: ParseOptions) =>
    JSON.parse(
      parseJob(jobWith({ top: `variable "v" {;${declaration};}`, job: "meta { v = jsonencode(var.v) }" }), given).Meta
        ?.v ?? "",
    );
  const file = (content: string) => ({ filename: "values", content });

  test("a flag beats a later file, which beats an earlier one, the environment and the default", () => {
    const env = { NOMAD_VAR_v: "env", NOMAD_VAR_undeclared: "ignored" };
    const varFiles = [file('v = "first"'), file('{"v": "second"}')];
    const inputs = [
      {},
      { env },
      { env, varFiles: varFiles.slice(0, 1) },
      { env, varFiles },
      { env, varFiles, vars: { v: "flag" } },
    ];
    expect(inputs.map((given) => value('default = "default"', given))).toEqual([
      "default",
      "env",
      "first",
      "second",
      "flag",
    ]);
  });

  test.each([
    ["", "[1]", "[1]"],
    ["type = string", "${a} \\n", "${a} \\n"],
    ["type = number", "1e3", 1000],
    ["default = 1", "2", 2],
    ["type = bool", "true", true],
    ["type = list(string)", '[1, "a"]', ["1", "a"]],
    ["type = map(number)", '{ a = "1" }', { a: 1 }],
  ])("with %j, --var v=%s is %j", (declaration, v, expected) => {
    expect(value(declaration, { vars: { v } })).toEqual(expected);
  });

  test.each<[string, ParseOptions, RegExp]>([
    ["", {}, /^variable "v".*has no value/],
    ["type = number", { vars: { v: "ten" } }, /^ten: Expected a number/],
    ["default = 1", { vars: { w: "2" } }, /no variable "w". Did you mean "v"/],
    ["default = 1", { varFiles: [file("\nw = 2")] }, /^w = 2: .*no variable "w"/],
    ["default = 1", { varFiles: [file('variable "v" {}')] }, /only lines of name = value/],
    ["type = strng", {}, /^type = .*Did you mean "string"/],
    ["defualt = 1", {}, /^defualt = .*Did you mean "default"/],
    [
      'default = 1;validation {;condition = var.v > 1;error_message = "Too few.";}',
      {},
      /^default = 1: .*not valid: Too few/,
    ],
  ])("%j with %j is refused", (declaration, given, expected) => {
    expect(problems(() => value(declaration, given))).toEqual([expect.stringMatching(expected)]);
  });
});

test.each([
  ["", /no job block/],
  [jobWith({ top: 'job "k" {}' }), /^job "k".*only one job/],
  [jobWith({ top: "local {}" }), /^local.*Did you mean "locals"/],
  [jobWith({ top: "locals {;a = local.b;b = local.a;}" }), /depends on itself/],
  [jobWith({ top: "locals {;name = 1;a = local.nmae;}" }), /^a = .*Did you mean "name"/],
  [jobWith({ task: "resorces {}" }), /^resorces.*Did you mean "resources"/],
  [jobWith({ task: "resources = {}" }), /is a block/],
  [jobWith({ task: "user {}" }), /is an attribute/],
  [jobWith({ task: "env {};env { A = 1 }" }), /^env \{ A.*Only one env block/],
  [jobWith({ task: "resources { memory = 1.5 }" }), /whole number, not 1.5/],
  [jobWith({ task: 'resources { memory = "1GB" }' }), /Expected a number, but found the text "1GB"/],
  [jobWith({ task: 'kill_timeout = "5"' }), /duration such as "30s"/],
  [jobWith({ task: 'env { A = file("x") }' }), /file\(\) cannot be used here/],
  [jobWith({ task: "constraint { is_set = true }" }), /Write operator = "is_set"/],
  [jobWith({ job: "group {}" }), /takes one label/],
  ['{"Job": {"TaskGroups": [\n{"Cuont": 1}]}}', /^\{"Cuont".*Job.TaskGroups\[0\] has no "Cuont". Did you mean "Count"/],
  ['{"ID": "a",\n"Priority": "high"}', /^"Priority".*whole number/],
  ['{"job": {"web": {"group": {}}}}', /HCL's JSON syntax/],
])("a malformed job is refused at its line (%#)", (text, expected) => {
  expect(problems(() => parseJob(text))).toContainEqual(expect.stringMatching(expected));
});

test("several mistakes are reported together, in the order of the file", () => {
  const found = problems(() => parseJob(jobWith({ task: "usr = 1", group: 'count = "x"', job: "typ = 1" })));
  expect(found.map((each) => each.split(" ")[0])).toEqual(["usr", "count", "typ"]);
});

test("a JSON job's later problems have lines too", () => {
  const printed = formatJob(parseJob(jobWith({ task: "resources { memory = 1 }", config: "arg = []" })));
  expect(problems(() => loadJob(printed)).map((each) => each.split(":")[0])).toEqual(['"arg"', '"MemoryMB"']);
});

test("__proto__ is a key like any other", () => {
  const job = loadJob(jobWith({ task: 'env { __proto__ = "a" }' }));
  expect(Object.entries(job.TaskGroups[0]?.Tasks[0]?.Env ?? {})).toEqual([["__proto__", "a"]]);
  expect(problems(() => completeJob(JSON.parse('{"__proto__": {"ID": "a"}}')))).toEqual([
    'nowhere: Job has no "__proto__".',
  ]);
});
