import { jobWith } from "./support.ts";

const times = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join("");
const value = (expression: string, top = ""): string => jobWith({ config: `args = ${expression}`, top });
const doubling = (first: string, next: (previous: string) => string): string =>
  value(
    "[local.v60]",
    `locals {;v0 = ${first};${times(60, (index) => `v${index + 1} = ${next(`local.v${index}`)};`)}}`,
  );
const loops = (item: string): string =>
  value(`[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : ${item}]]]`);
const dynamic = (type: string, inner: string): string =>
  `dynamic "${type}" {;for_each = range(1000);labels = ["n\${${type}.key}"];content {;${inner};};}`;
const MEGABYTE = 'locals { big = format("%999999s", "") }';

/** Small files that ask for a great deal, and large ones that are as dense as can be. */
export const OVERSIZED: Readonly<Record<string, () => string>> = {
  "file size": () => `#${" ".repeat(5 * 2 ** 20)}`,
  count: () => jobWith({ group: "count = 1e15" }),
  "nested brackets": () => value("[".repeat(100_000)),
  "nested blocks": () => jobWith({ config: "a {;".repeat(100_000) }),
  "nested strings": () => value('"${'.repeat(100_000)),
  "nested directives": () => value(`"${"%{if true}".repeat(100_000)}"`),
  "nested negations": () => value("!".repeat(100_000)),
  "nested conditionals": () => value("a ? b : ".repeat(100_000)),
  "nested splats": () => value(`a${"[*]".repeat(100_000)}`),
  "nested JSON": () => '{"Job":'.repeat(100_000),
  "nested values": () =>
    value("local.v200", `locals {;v0 = 1;${times(200, (index) => `v${index + 1} = [local.v${index}];`)}}`),
  "a dense list": () => value(`[${"1,".repeat(2_000_000)}]`),
  "dense strings": () => value(`[${'"${a}",'.repeat(550_000)}]`),
  "dense blocks": () => jobWith({ group: 'task "t" {};'.repeat(340_000) }),
  "dense lines": () => value(`<<E;${";".repeat(4_000_000)}E`),
  "dense keys": () => value(`a${".a".repeat(2_000_000)}`),
  "dense labels": () => jobWith({ config: `${"a ".repeat(2_000_000)}{}` }),
  "dense fractions": () => value(`[${"0.1,".repeat(400_000)}]`),
  "dense JSON": () => `{"TaskGroups":[${`{"Tasks":[${"{},".repeat(49_000)}{}]},`.repeat(10)}{}]}`,
  "nested for": () => loops("c"),
  "nested for with objects": () => loops("{}"),
  "nested for with nothing kept": () => loops("c if false"),
  "nested for with fractions": () => loops('"=${c / 7}"'),
  "nested for with failures": () => loops("try(a.b, 1)"),
  "nested for with patterns": () => loops('regex_replace("a", "(\\\\pL{30}){30}", "")'),
  "a pattern of many repeats": () => value(`[regex_replace("a", "${"a{1000}".repeat(140)}", "")]`),
  "a search that reads on at each match": () => value(`[regex_replace("${"a".repeat(200_000)}", "a*b|a", "")]`),
  "many patterns": () =>
    jobWith({ job: times(9000, (at) => `constraint {;attribute = "a";regexp = "a{999}${at}";};`) }),
  "nested template for": () => value(`"${"%{for a in range(1000)}".repeat(3)}${"%{endfor}".repeat(3)}"`),
  "nested dynamic": () => jobWith({ job: dynamic("group", dynamic("task", "")) }),
  "dynamic over many blocks": () => jobWith({ job: dynamic("group", 'task "t" {};'.repeat(1000)) }),
  "dynamic over long text": () => jobWith({ top: MEGABYTE, job: dynamic("group", "meta { a = local.big }") }),
  "secrets for every task": () => jobWith({ group: `${dynamic("secret", "")};${dynamic("task", "")}` }),
  "doubling text": () => doubling('"x"', (it) => `"\${${it}}\${${it}}"`),
  "doubling lists": () => doubling("1", (it) => `[${it}, ${it}]`),
  "squaring numbers": () => doubling("3", (it) => `${it} * ${it}`),
  "doubling escapes": () => doubling('"\\\\"', (it) => `jsonencode(${it})`),
  "doubling YAML aliases": () =>
    value(`yamldecode("a0: &a0 [1]\\n${times(60, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]\\n`)}")`),
  "a vault block for every task": () =>
    jobWith({ top: MEGABYTE, group: `vault { role = local.big };${dynamic("task", "")}` }),
  "many tasks": () => jobWith({ group: times(29_000, (index) => `task "t${index}" {};`) }),
  "many JSON tasks": () => `{"TaskGroups":[{"Tasks":[${'{"Name":"t"},'.repeat(28_000)}{}]}]}`,
  "a wide list, deep down": () =>
    jobWith({
      group: "count = 1e6",
      config: `${"a {;".repeat(90)}b = [for i in range(900) : range(1000)]${";}".repeat(90)}`,
    }),
  arguments: () => value("max(flatten([for a in range(300) : range(1000)])...)"),
  setproduct: () => value("setproduct(range(1000), range(1000), range(1000))"),
  replace: () => value('replace(local.big, " ", local.big)', MEGABYTE),
  regex_replace: () => value('regex_replace(local.big, " ", local.big)', MEGABYTE),
  join: () => value("join(local.big, range(1000))", MEGABYTE),
  formatlist: () => value('formatlist("%999999d", range(1000))'),
  indent: () => value('indent(1e15, "a\\nb")'),
  "an endless file": () => value('file("/dev/zero")'),
};
