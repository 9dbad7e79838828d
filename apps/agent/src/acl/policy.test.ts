import { expect, test } from "vitest";
import { compilePolicies } from "./policy.ts";

const rule = (name, body) => `namespace "${name}" { ${body} }`;
const mayReadLogs = (policies, namespace) => compilePolicies(policies).inNamespace(namespace, "read-logs");
const [write, read, deny] = ['policy = "write"', 'policy = "read"', 'policy = "deny"'];

test("write grants exec but never exec on the node, and read grants no files or logs", () => {
  const rights = compilePolicies([rule("a", write), rule("b", read)]);
  expect(["alloc-exec", "alloc-node-exec"].map((name) => rights.inNamespace("a", name))).toEqual([true, false]);
  expect(["read-job", "read-fs", "read-logs"].map((name) => rights.inNamespace("b", name))).toEqual([
    true,
    false,
    false,
  ]);
  expect(rights.inNamespace("c", "read-job")).toBe(false);
});

test("a deny in any policy beats a grant for the same name", () => {
  expect(mayReadLogs([rule("a", write), rule("a", deny)], "a")).toBe(false);
  expect(mayReadLogs([rule("a", 'capabilities = ["deny"]'), rule("a", write)], "a")).toBe(false);
  expect(compilePolicies(['node { policy = "write" }', 'node { policy = "deny" }']).onNode("read")).toBe(false);
});

test("only the closest rule counts: an exact name, then the most specific pattern", () => {
  const policies = [rule("*", write), rule("prod-*", read), rule("prod-web", write), rule("ab*ba", read)];
  const names = ["dev", "prod-db", "prod-web", "aba", "abba"];
  expect(names.map((name) => mayReadLogs(policies, name))).toEqual([true, false, true, true, false]);
});

test("a policy in JSON means the same", () => {
  expect(mayReadLogs(['{"namespace": {"a": {"capabilities": ["read-logs"]}}}'], "a")).toBe(true);
  expect(mayReadLogs([rule("a", write), '{"Namespace": [{"a": [{"Policy": "deny"}]}]}'], "a")).toBe(false);
});
