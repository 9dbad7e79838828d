import { itemAt } from "../eval/access.ts";
import { Failure } from "../values/failure.ts";
import { calculate, compareNumbers, type Num } from "../values/number.ts";
import { compareText } from "../values/text.ts";
import {
  asInteger,
  asItems,
  asMapping,
  asNumber,
  asString,
  convertAll,
  convertTo,
  typeOf,
  unify,
} from "../values/types.ts";
import {
  checkSize,
  equal,
  identity,
  isMapping,
  isSequence,
  mapping,
  type Sequence,
  sequence,
  sizeOf,
  unique,
  type Value,
} from "../values/value.ts";
import { constantCost, type Functions, fixed, variadic } from "./define.ts";

// HCL's own limit.
const MAX_RANGE = 1024;

/** The items, converted to one type. */
function uniform(list: Value): Value[] {
  return convertAll(asItems(list), "any");
}

/** What a function that keeps the items as they are gives back: a tuple for a tuple, else a list. */
function alike(original: Value, items: readonly Value[]): Sequence {
  const isLoose =
    (isSequence(original) || isMapping(original)) && (original.kind === "tuple" || original.kind === "object");
  return sequence(isLoose ? "tuple" : "list", items);
}

function chunks(list: Value, size: Value): Value {
  const items = uniform(list);
  if (asInteger(size) < 0) throw new Failure("The size cannot be negative.");
  const length = asInteger(size) || items.length;
  const count = items.length && Math.ceil(items.length / length);
  return sequence(
    "list",
    Array.from({ length: count }, (_, at) => sequence("list", items.slice(at * length, (at + 1) * length))),
  );
}

function concatenate(...lists: Value[]): Value {
  checkSize(lists.reduce<number>((sum, list) => sum + asItems(list).length, 0));
  const items = lists.flatMap(asItems);
  const allLists = lists.every((list) => isSequence(list) && list.kind === "list");
  return allLists ? sequence("list", convertAll(items, "any")) : sequence("tuple", items);
}

function flatten(value: Value): readonly Value[] {
  return isSequence(value) ? value.items.flatMap(flatten) : [value];
}

function lookUp(map: Value, key: Value, fallback: Value): Value {
  const { entries, kind } = asMapping(map);
  const found = entries.get(asString(key));
  if (found !== undefined) return found;
  const [sample = null] = kind === "map" ? entries.values() : [];
  return typeof sample === "object" ? fallback : convertTo(fallback, typeOf(sample));
}

function merge(...values: Value[]): Value {
  const maps = values.filter((value) => value !== null).map(asMapping);
  return mapping(
    maps.length > 0 && maps.every(({ kind }) => kind === "map") ? "map" : "object",
    maps.flatMap(({ entries }) => [...entries]),
  );
}

function range(...args: Value[]): Value {
  const [start = 0, end = 0, given] = (args.length === 1 ? [0, ...args] : args).map(asNumber);
  const step = given ?? (compareNumbers(end, start) < 0 ? -1 : 1);
  const direction = compareNumbers(step, 0);
  if (direction === 0 || compareNumbers(start, end) === direction)
    throw new Failure("The step must lead from the start to the end.");
  const items: Num[] = [];
  for (let next = start; compareNumbers(end, next) === direction; next = calculate("+", next, step)) {
    if (items.push(next) > MAX_RANGE) throw new Failure(`A range has at most ${MAX_RANGE} numbers.`);
  }
  return sequence("list", items);
}

function asSets(values: readonly Value[]): (readonly Value[])[] {
  const item = unify(values.flatMap(asItems).map(typeOf));
  return values.map((value) => convertAll(asItems(value), item));
}

function intersect(...values: Value[]): Value {
  const common = asSets(values).reduce((kept, set) => {
    const members = new Set(set.map(identity));
    return kept.filter((item) => members.has(identity(item)));
  });
  return sequence("set", common);
}

function product(...values: Value[]): Value {
  const factors = values.map(uniform);
  const rowSize = factors.reduce(
    (sum, items) => sum + items.reduce<number>((most, item) => Math.max(most, sizeOf(item)), 1),
    4,
  );
  checkSize(factors.reduce((count, items) => count * Math.max(1, items.length), rowSize));
  const rows = factors.reduce<Value[][]>(
    (heads, items) => heads.flatMap((head) => items.map((item) => [...head, item])),
    [[]],
  );
  const kind = values.some((value) => isSequence(value) && value.kind === "set") ? "set" : "list";
  return sequence(
    kind,
    rows.map((row) => sequence("tuple", row)),
  );
}

function slice(list: Value, from: Value, to: Value): Value {
  const [items, start, end] = [asItems(list), asInteger(from), asInteger(to)];
  if (start < 0 || start > end || end > items.length)
    throw new Failure(`${start} to ${end} is not a part of a list of ${items.length}.`);
  return alike(list, items.slice(start, end));
}

function zip(keys: Value, values: Value): Value {
  const [names, items] = [asItems(keys).map(asString), asItems(values)];
  if (names.length !== items.length) throw new Failure(`There are ${names.length} keys and ${items.length} values.`);
  return mapping(
    isSequence(values) && values.kind === "list" ? "map" : "object",
    names.map((name, index) => [name, items[index] ?? null]),
  );
}

function first(values: readonly Value[], wanted: (value: Value) => boolean): Value {
  const found = values.find((value) => value !== null && wanted(value));
  if (found === undefined) throw new Failure("Every argument is null or empty.");
  return found;
}

export const collectionFunctions: Functions = {
  chunklist: fixed(chunks),
  coalesce: variadic(1, (...values) => first(convertAll(values, "any"), () => true)),
  coalescelist: variadic(1, (...lists) => first(lists, (list) => asItems(list).length > 0)),
  compact: fixed((list) => sequence("list", convertAll(asItems(list), "string").filter(Boolean))),
  concat: variadic(1, concatenate),
  contains: fixed((list, value) => asItems(list).some((item) => sizeOf(item) === sizeOf(value) && equal(item, value))),
  distinct: fixed((list) => sequence("list", unique(uniform(list)))),
  element: fixed((list, index) => {
    const { length } = asItems(list);
    if (length === 0) throw new Failure("The list is empty.");
    return itemAt(list, ((asInteger(index) % length) + length) % length);
  }, constantCost),
  flatten: fixed((list) => sequence("tuple", asItems(list).flatMap(flatten))),
  index: fixed(itemAt, constantCost),
  keys: fixed((map) => alike(map, [...asMapping(map).entries.keys()])),
  length: fixed((value) => (isMapping(value) ? value.entries.size : asItems(value).length), constantCost),
  lookup: fixed(lookUp, constantCost),
  merge: variadic(0, merge),
  range: { arity: [1, 3], call: range },
  setintersection: variadic(1, intersect),
  setproduct: variadic(2, product),
  setunion: variadic(1, (...sets) => sequence("set", asSets(sets).flat())),
  slice: fixed(slice, constantCost),
  sort: fixed((list) => sequence("list", asItems(list).map(asString).sort(compareText))),
  values: fixed((map) => alike(map, [...asMapping(map).entries.values()])),
  zipmap: fixed(zip),
};
