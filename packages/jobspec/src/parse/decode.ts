import {
  type Attribute,
  type Block,
  type Body,
  evaluate,
  expandBlocks,
  formatNumber,
  HclError,
  isMapping,
  isNumber,
  isSequence,
  type Place,
  type Scope,
  type ScopedBlock,
  type Type,
  type Value,
} from "@cgwarden/hcl";
import { charge, diagnose, parseDuration, quote, suggest } from "@cgwarden/hcl/internal";
import { LargeInteger, plainNumber } from "../large-integer.ts";
import { type Problems, setPlace } from "../problems.ts";
import { blank, type Field, type Fields, type Struct, type ValueType } from "../schema/fields.ts";
import { SHORTHANDS } from "./shorthands.ts";

const HCL_TYPES: Readonly<Record<string, Type>> = {
  text: "string",
  integer: "number",
  bool: "bool",
  texts: { kind: "list", item: "string" },
  integers: { kind: "list", item: "number" },
  textMap: { kind: "map", item: "string" },
  textsMap: { kind: "map", item: { kind: "list", item: "string" } },
};

// An object has every field, however few were written.
const STEPS_PER_FIELD = 2;

interface Layout {
  readonly struct: Struct;
  readonly byHclName: ReadonlyMap<string, readonly [name: string, field: Field]>;
  readonly label: string | undefined;
}

const layouts = new Map<Struct, Layout>();

function layoutOf(apiStruct: Struct): Layout {
  let layout = layouts.get(apiStruct);
  if (!layout) {
    const struct = { ...apiStruct, ...SHORTHANDS.get(apiStruct)?.fields };
    const entries = Object.entries(struct);
    const byHclName = new Map(entries.flatMap((entry) => (entry[1].hcl ? [[entry[1].hcl, entry] as const] : [])));
    layout = { struct, byHclName, label: entries.find(([, field]) => field.form === "label")?.[0] };
    layouts.set(apiStruct, layout);
  }
  return layout;
}

/** Turns a block into its API object. What is wrong goes to `problems`, and the rest is still read. */
export function decodeBlock(block: ScopedBlock, struct: Struct, problems: Problems): Fields {
  const layout = layoutOf(struct);
  charge(block.scope, layout.byHclName.size * STEPS_PER_FIELD, block);
  const result = blank(layout.struct);
  setPlace(result, undefined, block);
  checkLabels(block, layout.label ? 1 : 0, problems);
  if (layout.label) result[layout.label] = block.labels[0] ?? "";

  const find = (name: string, place: Place): readonly [string, Field] | undefined => {
    const found = layout.byHclName.get(name);
    if (found || problems.full) return found;
    const isOperator = block.type === "constraint" && /^(is_(not_)?set|set_contains_(all|any))$/.test(name);
    const advice = isOperator ? ` Write operator = "${name}".` : suggest(name, layout.byHclName.keys());
    problems.add(`A ${block.type} block has no ${quote(name)}.${advice}`, place);
    return undefined;
  };

  for (const attribute of block.body.attributes) {
    const [name, field] = find(attribute.name, attribute) ?? [];
    if (!name || !field) continue;
    if ("struct" in field) problems.add(`${quote(attribute.name)} is a block: write it with no "=".`, attribute);
    else result[name] = problems.attempt(() => decodeAttribute(attribute, field.type, block.scope)) ?? result[name];
    setPlace(result, name, attribute);
  }

  for (const child of problems.attempt(() => expandBlocks(block.body, block.scope)) ?? []) {
    const [name, field] = find(child.type, child) ?? [];
    if (!name || !field) continue;
    if (result[name] === null) setPlace(result, name, child);
    result[name] = decodeChild(child, field, result[name], problems);
  }

  SHORTHANDS.get(struct)?.resolve(result, problems, block);
  for (const name in layout.struct) if (!(name in struct)) delete result[name];
  return result;
}

/** The field's value once `child` is added to what it had. */
function decodeChild(child: ScopedBlock, field: Field, earlier: unknown, problems: Problems): unknown {
  if (field.form === "attribute") {
    problems.add(`${quote(child.type)} is an attribute: write ${child.type} = ...`, child);
    return earlier;
  }
  if (earlier !== null && (field.form === "block" || field.form === "mapBlock")) {
    problems.add(`Only one ${child.type} block is allowed here.`, child);
    return earlier;
  }
  if ("type" in field) {
    checkLabels(child, 0, problems);
    return field.type === "anyMap"
      ? freeForm(child.body, child.scope, problems)
      : typedMap(child, field.type, problems);
  }
  const decoded = decodeBlock(child, field.struct, problems);
  if (field.form === "block") return decoded;
  if (field.form === "namedBlocks") return define((earlier ?? {}) as Fields, child.labels[0] ?? "", decoded);
  const list = (earlier ?? []) as Fields[];
  list.push(decoded);
  return list;
}

export function checkLabels(block: Block, count: 0 | 1, problems: Problems): void {
  if (block.labels.length === count) return;
  const wanted = count === 0 ? "no label" : `one label, its name: ${block.type} "name" { ... }`;
  problems.add(`A ${block.type} block takes ${wanted}${count === 0 ? "." : ""}`, block);
}

/** Plain assignment would treat the key `__proto__` specially. */
function define(target: Fields, key: string, value: unknown): Fields {
  return Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

function decodeAttribute({ name, expression }: Attribute, type: ValueType, scope: Scope): unknown {
  const bare = type.replace("?", "");
  const value = evaluate(expression, scope, HCL_TYPES[bare]);
  const refuse = (wanted: string): never => {
    const found =
      typeof value === "string" ? `, not ${quote(value)}` : isNumber(value) ? `, not ${formatNumber(value)}` : "";
    throw new HclError([diagnose(`${name} must be ${wanted}${found}.`, expression)]);
  };
  if (value === null) return null;
  const plain = toPlain(value);
  if (bare === "duration" && typeof value === "string")
    return parseDuration(value) ?? refuse('a duration such as "30s" or "1h30m"');
  if (bare === "duration" || bare === "integer") {
    if (plain instanceof LargeInteger) return Number(plain.digits);
    return typeof value === "number"
      ? value
      : refuse(bare === "integer" ? "a whole number" : 'a duration such as "30s"');
  }
  if (bare === "anyMap") return isMapping(value) ? plain : refuse("a map");
  return typeof plain === "object" && Object.values(plain ?? {}).includes(null) ? refuse("free of nulls") : plain;
}

function typedMap({ type, body, scope }: ScopedBlock, mapType: ValueType, problems: Problems): Fields {
  const result: Fields = {};
  for (const attribute of body.attributes) {
    const value = problems.attempt(() => decodeAttribute(attribute, mapType === "textMap" ? "text" : "texts", scope));
    if (value === null) problems.add(`${attribute.name} must not be null.`, attribute);
    define(result, attribute.name, value);
    setPlace(result, attribute.name, attribute);
  }
  for (const child of body.blocks) problems.add(`A ${type} block holds only attributes.`, child);
  return result;
}

/**
 * A block with no schema, such as a driver's `config`. As in Nomad, inner blocks and literal maps become lists of maps,
 * and `dynamic` is a name like any other.
 */
function freeForm(body: Body, scope: Scope, problems: Problems): Fields {
  const result: Fields = {};
  for (const attribute of body.attributes) {
    const value = toPlain(problems.attempt(() => evaluate(attribute.expression, scope)) ?? null);
    if (value !== null) define(result, attribute.name, attribute.expression.kind === "object" ? [value] : value);
    setPlace(result, attribute.name, attribute);
  }
  const lists = new Map<string, Fields[]>();
  for (const child of problems.attempt(() => expandBlocks(body, scope, { dynamic: false })) ?? []) {
    const content = freeForm(child.body, child.scope, problems);
    setPlace(content, undefined, child);
    const list = lists.get(child.type) ?? [];
    if (list.length === 0) setPlace(define(result, child.type, list), child.type, child);
    if (child.labels.length > 8) problems.add("A block takes at most 8 labels.", child);
    else list.push(child.labels.reduceRight((inner, name) => define({}, name, [inner]), content));
    lists.set(child.type, list);
  }
  return result;
}

function toPlain(value: Value): unknown {
  if (isNumber(value)) return plainNumber(value);
  if (isSequence(value)) return value.items.map(toPlain);
  return isMapping(value)
    ? Object.fromEntries(Array.from(value.entries, ([key, item]) => [key, toPlain(item)]))
    : value;
}
