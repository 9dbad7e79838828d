import { type Data, decodeSource, type Member, parseHcl1, parseJson } from "@cgwarden/hcl";
import { matchesPattern } from "../util/pattern.ts";

/** The capabilities that a node checks. */
export type Capability =
  | "read-job"
  | "submit-job"
  | "gc-allocation"
  | "read-logs"
  | "read-fs"
  | "alloc-lifecycle"
  | "alloc-exec"
  | "alloc-node-exec";

export interface Rights {
  inNamespace(namespace: string, capability: Capability): boolean;
  onNode(access: "read" | "write"): boolean;
}

export const allRights: Rights = { inNamespace: () => true, onNode: () => true };

/** `write` leaves out `alloc-node-exec`, which must always be granted by name. */
const SHORTHANDS = new Map<string, readonly (Capability | "deny")[]>([
  ["deny", ["deny"]],
  ["read", ["read-job"]],
  ["scale", ["read-job"]],
  ["write", ["read-job", "submit-job", "read-logs", "read-fs", "alloc-lifecycle", "alloc-exec"]],
]);

/** Merges policies, given as their HCL or JSON text. It throws on any that it cannot read, which may hold a `deny`. */
export function compilePolicies(policies: readonly string[]): Rights {
  const namespaces = new Map<string, string[]>();
  const node: string[] = [];
  for (const text of policies) {
    const source = decodeSource(text, "policy");
    const root = (source.text.trimStart().startsWith("{") ? parseJson : parseHcl1)(source);
    node.push(...named(root, "node").flatMap((block) => strings(block, "policy")));
    for (const { key, value } of named(root, "namespace").flatMap(namespaceRules)) {
      const granted = [...strings(value, "policy").flatMap(expand), ...strings(value, "capabilities")];
      namespaces.set(key, [...(namespaces.get(key) ?? []), ...granted]);
    }
  }
  return {
    inNamespace(namespace, capability) {
      const granted = namespaces.get(closestPattern([...namespaces.keys()], namespace) ?? namespace) ?? [];
      return granted.includes(capability) && !granted.includes("deny");
    },
    onNode: (access) => !node.includes("deny") && (node.includes("write") || node.includes(access)),
  };
}

function expand(shorthand: string): readonly string[] {
  const capabilities = shorthand === "" ? [] : SHORTHANDS.get(shorthand);
  if (!capabilities) throw new Error(`a policy has the unknown disposition "${shorthand}"`);
  return capabilities;
}

/** An exact name wins; then the pattern that spells out most of the name; on a tie Nomad takes the last in order. */
function closestPattern(patterns: readonly string[], name: string): string | undefined {
  if (patterns.includes(name)) return name;
  const spelt = (pattern: string): number => pattern.replaceAll("*", "").length;
  return patterns
    .filter((pattern) => matchesPattern(pattern, name))
    .sort((one, other) => spelt(other) - spelt(one) || (one < other ? 1 : -1))[0];
}

function namespaceRules(block: Data): readonly Member[] {
  const rules = members(block);
  // Older servers stored such blocks, and read a name into them that depends on the order of their settings.
  if (rules.some(({ value }) => value.kind === "scalar")) throw new Error("a policy has a namespace with no name");
  return rules;
}

/** HCL 1 lets a block be written as a list of objects. */
function members(data: Data): readonly Member[] {
  if (data.kind === "scalar") throw new Error("a policy has a value where a block belongs");
  return data.kind === "list" ? data.items.flatMap(members) : data.members;
}

/** Nomad's decoder ignores the case of a setting's name. */
function named(data: Data, name: string): Data[] {
  return members(data).flatMap(({ key, value }) => (key.toLowerCase() === name ? [value] : []));
}

function strings(block: Data, name: string): string[] {
  return named(block, name)
    .flatMap((value) => (value.kind === "list" ? value.items : [value]))
    .map((item) => {
      if (item.kind !== "scalar" || typeof item.value !== "string") throw new Error(`a policy's "${name}" is not text`);
      return item.value;
    });
}
