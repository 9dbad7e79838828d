import { quote, suggest } from "../diagnostics.ts";
import type { Expression } from "../syntax/tree.ts";
import { Failure } from "./failure.ts";
import { formatNumber, type Num, parseNumber } from "./number.ts";
import { describe, isMapping, isNumber, isSequence, type Mapping, mapping, sequence, type Value } from "./value.ts";

export type Type =
  | "any"
  | "string"
  | "number"
  | "bool"
  | { readonly kind: "list" | "set" | "map"; readonly item: Type }
  | { readonly kind: "tuple"; readonly items: readonly Type[] }
  | { readonly kind: "object"; readonly fields: ReadonlyMap<string, Type> };

const TYPE_NAMES = ["any", "string", "number", "bool", "list", "set", "map", "tuple", "object"];

/** Reads a type constraint such as `list(object({ name = string }))`. */
export function typeFrom(node: Expression): Type {
  if (node.kind === "reference" && node.keys.length === 0) {
    const { name } = node;
    if (name === "any" || name === "string" || name === "number" || name === "bool") return name;
    if (!TYPE_NAMES.includes(name))
      throw new Failure(`${quote(name)} is not a type.${suggest(name, TYPE_NAMES)}`, node);
  }
  const [argument] = node.kind === "call" && node.args.length === 1 ? node.args : [];
  if (node.kind === "call" && argument) {
    const kind = node.name;
    if (kind === "list" || kind === "set" || kind === "map") return { kind, item: typeFrom(argument) };
    if (kind === "tuple" && argument.kind === "tuple") return { kind, items: argument.items.map(typeFrom) };
    if (kind === "object" && argument.kind === "object") {
      return { kind, fields: new Map(argument.items.map(({ key, value }) => [fieldName(key), typeFrom(value)])) };
    }
  }
  throw new Failure("Expected a type such as string, list(number) or object({ name = string }), unquoted.", node);
}

function fieldName(key: Expression): string {
  if (key.kind === "literal" && typeof key.value === "string") return key.value;
  throw new Failure("Expected a field name.", key);
}

export function typeOf(value: Value): Type {
  if (value === null) return "any";
  if (isNumber(value)) return "number";
  if (typeof value !== "object") return typeof value === "string" ? "string" : "bool";
  if (value.kind === "tuple") return { kind: "tuple", items: value.items.map(typeOf) };
  if (value.kind === "object") {
    return { kind: "object", fields: new Map(Array.from(value.entries, ([key, item]) => [key, typeOf(item)])) };
  }
  return { kind: value.kind, item: unify((isSequence(value) ? value.items : [...value.entries.values()]).map(typeOf)) };
}

/** The one type that values of all these types convert to. */
export function unify(all: readonly Type[]): Type {
  const types = all.filter((type) => type !== "any");
  const [first] = types;
  if (first === undefined || types.length === 1) return first ?? "any";
  if (types.every((type) => typeof type === "string")) {
    if (types.every((type) => type === first)) return first;
    if (types.includes("string")) return "string";
  } else if (types.every((type) => typeof type === "object")) {
    const unified = unifyCollections(types);
    if (unified) return unified;
  }
  throw new Failure("These values must all have the same type.");
}

function unifyCollections(types: readonly Exclude<Type, string>[]): Type | undefined {
  const tuples = types.filter((type) => type.kind === "tuple").map((type) => type.items);
  const [tuple] = tuples;
  if (tuple && tuples.length === types.length && tuples.every((other) => other.length === tuple.length)) {
    return { kind: "tuple", items: tuple.map((_, index) => unify(tuples.map((other) => other[index] ?? "any"))) };
  }
  const objects = types.filter((type) => type.kind === "object").map((type) => type.fields);
  const keys = [...(objects[0]?.keys() ?? [])];
  if (objects.length === types.length && objects.every((it) => it.size === keys.length && keys.every(it.has, it))) {
    const fields = new Map(keys.map((key) => [key, unify(objects.map((other) => other.get(key) ?? "any"))]));
    return { kind: "object", fields };
  }
  const keyed = types.filter(({ kind }) => kind === "map" || kind === "object").length;
  if (keyed > 0 && keyed < types.length) return undefined;
  const inner = types.flatMap((type) =>
    "item" in type ? type.item : "items" in type ? type.items : [...type.fields.values()],
  );
  const isSet = types.some(({ kind }) => kind === "set") && !types.some(({ kind }) => kind === "list");
  return { kind: keyed > 0 ? "map" : isSet ? "set" : "list", item: unify(inner) };
}

/** Null is a value of every type. */
export function convertTo(value: Value, type: Type): Value {
  if (value === null || type === "any") return value;
  if (typeof type === "string") return { string: asString, number: asNumber, bool: asBool }[type](value);
  if (type.kind === "tuple") {
    const items = asItems(value);
    if (items.length !== type.items.length) throw mismatch(`a list of ${type.items.length} items`, value);
    const converted = type.items.map((itemType, index) => convertTo(items[index] ?? null, itemType));
    return sequence("tuple", converted);
  }
  if (type.kind === "object") {
    const { entries } = asMapping(value);
    const pairs = Array.from(type.fields, ([name, fieldType]) => {
      const field = entries.get(name);
      if (field === undefined) throw new Failure(`The field ${quote(name)} is missing.`);
      return [name, convertTo(field, fieldType)] as const;
    });
    return mapping("object", pairs);
  }
  if (type.kind !== "map") return sequence(type.kind, convertAll(asItems(value), type.item));
  const { entries } = asMapping(value);
  const values = convertAll([...entries.values()], type.item);
  const pairs = Array.from(entries.keys(), (key, index) => [key, values[index] ?? null] as const);
  return mapping("map", pairs);
}

export function convertAll(values: readonly Value[], wanted: Type): Value[] {
  const type = wanted === "any" ? unify(values.map(typeOf)) : wanted;
  return values.map((value) => convertTo(value, type));
}

export function mismatch(wanted: string, value: Value): Failure {
  return new Failure(`Expected ${wanted}, but found ${describe(value)}.`);
}

export function asString(value: Value): string {
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return `${value}`;
  if (isNumber(value)) return formatNumber(value);
  throw mismatch("text", value);
}

export function asNumber(value: Value): Num {
  const number = typeof value === "string" ? parseNumber(value) : value;
  if (number === undefined || !isNumber(number)) throw mismatch("a number", value);
  return number;
}

export function asInteger(value: Value): number {
  const number = asNumber(value);
  if (typeof number !== "number") throw mismatch("a whole number below 2^53", value);
  return number;
}

export function asBool(value: Value): boolean {
  if (value === true || value === "true" || value === "1") return true;
  if (value === false || value === "false" || value === "0") return false;
  throw mismatch("true or false", value);
}

export function asItems(value: Value): readonly Value[] {
  if (isSequence(value)) return value.items;
  throw mismatch("a list", value);
}

export function asMapping(value: Value): Mapping {
  if (isMapping(value)) return value;
  throw mismatch("a map", value);
}
