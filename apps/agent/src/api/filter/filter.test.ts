import { expect, test } from "vitest";
import { Filter } from "./evaluate.ts";
import { sift } from "./sift.ts";

const record = {
  ID: "web-1",
  Priority: 50,
  Stop: false,
  Tags: ["a", "b c"],
  Ports: [80, 443],
  Meta: { "team.name": "red", tier: "" },
  Periodic: null,
  At: new Date(0),
  Groups: [
    { Name: "g", Tasks: [{ Driver: "exec" }, { Driver: "docker" }] },
    { Name: "h", Tasks: [{ Driver: "exec" }] },
  ],
};
const accepts = (filter) => new Filter(filter).accepts(record);

test.each([
  'ID == "web-1"',
  "ID != web and ID contains web and `eb` in ID",
  'Priority == 50 and Priority == "50" and Priority != -1.5 and Stop == false',
  'a in Tags and "b c" in Tags and b not in Tags and Tags not contains "z" and 443 in Ports',
  'Meta["team.name"] == red and tier in Meta and Meta.tier is empty and "/Meta/team.name" == red',
  "Meta.none != x and Meta.none is empty and x not in Meta.none and Meta.none not matches x",
  "Periodic is nil and Meta is not nil and Periodic.Spec != x and Tags is not empty",
  'ID matches `^web-\\d$` and ID matches "(?i)WEB" and At matches "^1970"',
  "Groups.0.Tasks.1.Driver == docker",
  "Stop == true and ID == x or Priority == 50",
  "not (Stop == true or ID == x) and not not ID contains web",
  "all Groups as group { any group.Tasks as task { task.Driver == exec } }",
  "any Groups as place, group { place == 1 and group.Name == h }",
  "(any Meta as key { key == tier }) and (any Meta as _, value { value == red })",
  "all Meta.none as one { one == x }",
  '\r\n\tID=="web-1"\n',
])("%s holds, and its negation does not", (filter) => {
  expect([accepts(filter), accepts(`not (${filter})`)]).toEqual([true, false]);
});

test.each([
  ["ID", "character 3: expected ==, !=, in, contains, matches or is, but found the end"],
  ['ID = "x"', "write =="],
  ['ID == "x', "never closed"],
  ["ID == 'x'", "double quotes"],
  ["ID == x && Stop == true", "as words"],
  ["(ID == x", 'expected ")"'],
  ["ID == x y", 'expected "and", "or" or the end'],
  ['ID matches "\\d"', "backticks"],
  ["ID matches `(`", "the pattern is not valid"],
  ["Id == x", 'no field "Id". There are: At, Groups, ID'],
  ["constructor is nil", "no field"],
  ["Priority == high", 'it is a number, and "high" is not'],
  ["Priority is empty", "not a list or a map"],
  ["Tags == a", "cannot equal"],
  ["Groups.Name == g", "is a list"],
  [`${"(".repeat(2000)}ID == x`, "nested more than 32"],
  [`ID == "${"x".repeat(5000)}"`, "longer than 4096"],
  ["ID matches `(x{100}){100}`", "too costly"],
  [`${"all Tags as t { ".repeat(30)}t != z${" }".repeat(30)}`, "steps for one record"],
])("bad filter %# is refused with its cause", (filter, message) => {
  expect(() => accepts(filter)).toThrow(
    expect.objectContaining({ status: 400, message: expect.stringContaining(message) }),
  );
});

test("a filter that is costly over a long list lets other work run, and is then refused", async () => {
  let turns = 0;
  const timer = setInterval(() => turns++, 1);
  const filter = `${"all Tags as t { ".repeat(12)}t != z${" }".repeat(12)}`;
  const options = { recordOf: (one) => one, most: Infinity, signal: new AbortController().signal };
  await expect(sift(Array(100_000).fill(record), filter, options)).rejects.toThrow("over 5000000 steps");
  clearInterval(timer);
  expect(turns).toBeGreaterThan(3);
});
