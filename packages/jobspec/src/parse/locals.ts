import { type Attribute, type Block, evaluate, type Scope, type Value } from "@cgwarden/hcl";
import { objectValue, quote, suggest } from "@cgwarden/hcl/internal";
import type { Problems } from "../problems.ts";
import { checkShape } from "./variables.ts";

/** The value of each local. They may be written in any order, so each waits for those that it names. */
export function resolveLocals(blocks: readonly Block[], scope: Scope, problems: Problems): Map<string, Value> {
  const declared = new Map<string, Attribute>();
  for (const block of blocks.filter(({ type }) => type === "locals")) {
    checkShape(block, undefined, [], problems);
    for (const local of block.body.attributes) {
      if (declared.has(local.name)) problems.add(`The local ${quote(local.name)} is declared twice.`, local);
      declared.set(local.name, local);
    }
  }

  const values = new Map<string, Value>();
  const started = new Set<Attribute>();
  // A stack of our own, since a chain of locals can be as long as the file.
  const pending = [...declared.values()].reverse();
  for (let local = pending.at(-1); local; local = pending.at(-1)) {
    const names = local.references.filter(({ name }) => name === "local").map(({ keys }) => keys[0]?.toString());
    const waiting = names.flatMap((name) => (name === undefined || values.has(name) ? [] : (declared.get(name) ?? [])));
    if (waiting.length > 0 && started.has(local)) {
      problems.add(`The local ${quote(local.name)} depends on itself.`, local);
      break;
    }
    started.add(local);
    for (const other of waiting) pending.push(other);
    if (waiting.length > 0) continue;
    pending.pop();
    if (values.has(local.name)) continue;
    const value = evaluateLocal(local, names.includes(undefined) ? [...values.keys()] : (names as string[]));
    if (value === undefined) break;
    values.set(local.name, value);
  }
  problems.throwIfAny();
  return values;

  function evaluateLocal(local: Attribute, names: readonly string[]): Value | undefined {
    const visible = names.filter((name) => values.has(name)).map((name) => [name, values.get(name) ?? null] as const);
    const value = problems.attempt(() => {
      const inner = scope.with("local", objectValue(visible, scope, local));
      return evaluate(local.expression, inner);
    });
    const unknown = value === undefined ? names.find((name) => !declared.has(name)) : undefined;
    if (unknown) problems.add(`There is no local ${quote(unknown)}.${suggest(unknown, declared.keys())}`, local);
    return value;
  }
}
