import { expect, test } from "vitest";
import { withoutDenied } from "./denied-envvars.ts";

const env = Object.fromEntries(["A", "AA", "A.B", "AXB", "AWS_SECRET_KEY", "MY_TOKEN"].map((name) => [name, "x"]));

test.each([
  ["A", ["A"]],
  ["A.B", ["A.B"]],
  ["A*A", ["AA"]],
  ["*_TOKEN", ["MY_TOKEN"]],
  ["AWS*SECRET*", ["AWS_SECRET_KEY"]],
  ["*", Object.keys(env)],
])("%s takes out %j", (pattern, names) => {
  expect(Object.keys(env).filter((name) => !(name in withoutDenied(env, [pattern]).env))).toEqual(names);
});

test("the host is told not to add what is denied, and only then", () => {
  expect([withoutDenied(env, ["HO*"]).withheldEnv, withoutDenied(env, ["A"]).withheldEnv]).toEqual([
    ["HOME"],
    undefined,
  ]);
});
