import { compareText } from "./bytes.ts";

/** `undefined` is Go's "no value", `null` is nil, a `bigint` is any of its integers and a `number` is a `float64`. */
export type Value =
  undefined | null | boolean | string | bigint | number | Complex | readonly Value[] | GoMap | Struct | GoFunction;

export interface GoMap extends Map<string | bigint, Value> {}
export type Functions = Readonly<Record<string, GoFunction>>;

/** What a function may ask of the rendering that called it. There is one for each `render`. */
export interface Execution {
  /** Counts work against the limit on steps. */
  spend(steps: number): void;
  /** Fails if a string or a list of this length would pass the limit. Call it before making one. */
  reserve(size: number): void;
  /** `fmt.Sprint` */
  print(value: Value): string;
  /** `fmt.Sprintf` */
  format(format: string, args: readonly Value[]): string;
  /** The text of a template that `define` or `block` named. */
  render(name: string, data: Value): string;
}

export class Complex {
  readonly real: number;
  readonly imaginary: number;

  constructor(real: number, imaginary: number) {
    this.real = real;
    this.imaginary = imaginary;
  }
}

/** A struct, or a pointer to one if `type` starts with `*`. A `String` method decides how it prints. */
export class Struct {
  readonly type: string;
  readonly fields: Readonly<Record<string, Value>>;
  readonly methods: Functions;

  constructor(type: string, fields: Readonly<Record<string, Value>>, methods: Functions = {}) {
    this.type = type;
    this.fields = fields;
    this.methods = methods;
  }
}

interface Kinds {
  string: string;
  int: bigint;
  float: number;
  bool: boolean;
  list: readonly Value[];
  map: GoMap;
  any: Value;
}
export type Kind = keyof Kinds;
type Arguments<P extends readonly Kind[]> = { -readonly [I in keyof P]: Kinds[P[I]] };

/** Made by `func` or `variadic`. */
export class GoFunction {
  readonly parameters: readonly Kind[];
  readonly rest: Kind | undefined;
  readonly call: (args: readonly Value[], run: Execution) => Value;

  constructor(parameters: readonly Kind[], rest: Kind | undefined, call: GoFunction["call"]) {
    this.parameters = parameters;
    this.rest = rest;
    this.call = call;
  }
}

/** A function whose arguments are counted and checked before `body` sees them. */
export function func<const P extends readonly Kind[]>(
  parameters: P,
  body: (...args: [...Arguments<P>, Execution]) => Value,
): GoFunction {
  return new GoFunction(parameters, undefined, (args, run) => body(...(args as Arguments<P>), run));
}

/** As `func`, with any number of further arguments, which `body` gets as one list. */
export function variadic<const P extends readonly Kind[], R extends Kind>(
  parameters: P,
  rest: R,
  body: (...args: [...Arguments<P>, Kinds[R][], Execution]) => Value,
): GoFunction {
  const { length } = parameters;
  return new GoFunction(parameters, rest, (args, run) =>
    body(...(args.slice(0, length) as Arguments<P>), args.slice(length) as Kinds[R][], run),
  );
}

export interface CollectionType {
  readonly methods?: Functions;
  /** What a map gives for a missing key, where the type's name does not tell. */
  readonly zero?: Value;
  readonly isNil?: boolean;
}

const types = new WeakMap<object, CollectionType & { readonly name: string }>();

/** Gives a list or a map its Go type, such as `[]string`, and returns it. With none, its items are `interface {}`. */
export function typed<T extends readonly Value[] | ReadonlyMap<string | bigint, Value>>(
  name: string,
  collection: T,
  type: CollectionType = {},
): T {
  types.set(collection, { ...type, name });
  return collection;
}

export const isList = (value: Value): value is readonly Value[] => Array.isArray(value);

/** As `%T` prints it. */
export function typeName(value: Value): string {
  if (value == null) return "<nil>";
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "bigint") return "int";
  if (typeof value === "number") return "float64";
  if (value instanceof Complex) return "complex128";
  if (value instanceof Struct) return value.type;
  if (value instanceof GoFunction) return "func";
  return types.get(value)?.name ?? (isList(value) ? "[]interface {}" : "map[string]interface {}");
}

export function own<T>(record: Readonly<Record<string, T>> | undefined, name: string): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}

export function methodOf(value: Value, name: string): GoFunction | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  return own(value instanceof Struct ? value.methods : types.get(value)?.methods, name);
}

/** A part of a list, of the same type. */
export function sliceOf(list: readonly Value[], start: number, end: number): readonly Value[] {
  const type = types.get(list);
  return type ? typed(type.name, list.slice(start, end), type) : list.slice(start, end);
}

const ZEROS: Readonly<Record<string, Value>> = { string: "", bool: false, int: 0n, int64: 0n, float64: 0 };

/** What a map gives for a key that it lacks. */
export function zeroOf(map: GoMap): Value {
  const item = typeName(map).replace(/^map\[[^\]]+\]/, "");
  if (item.startsWith("[]")) return typed(item, [], { isNil: true });
  if (item.startsWith("map[")) return typed(item, new Map(), { isNil: true });
  return types.get(map)?.zero ?? own(ZEROS, item) ?? null;
}

/** Nil, no value, or a nil list or map. */
export function isNil(value: Value): boolean {
  return value == null || (typeof value === "object" && types.get(value)?.isNil === true);
}

/** Whether `if` takes the value as true. */
export function isTrue(value: Value): boolean {
  if (isList(value)) return value.length > 0;
  if (value instanceof Map) return value.size > 0;
  if (value instanceof Complex) return value.real !== 0 || value.imaginary !== 0;
  return Boolean(value) || Number.isNaN(value);
}

/** In the order in which Go prints a map and ranges over it. `run` is charged for the sorting. */
export function sortedEntries(map: GoMap, run?: Execution): [string | bigint, Value][] {
  for (const key of map.keys()) run?.spend(1 + `${key}`.length / 32);
  return [...map].sort(([a], [b]) =>
    typeof a === "bigint" && typeof b === "bigint" ? Number(a - b) : compareText(`${a}`, `${b}`),
  );
}

/** Parsed JSON as Go decodes it, where every number is a float unless `integers` is set. */
export function fromJson(json: unknown, options: { readonly integers?: boolean } = {}): Value {
  if (Array.isArray(json)) return json.map((item) => fromJson(item, options));
  if (typeof json === "number" && options.integers && Number.isSafeInteger(json)) return BigInt(json);
  if (typeof json !== "object" || json === null) return json as Value;
  return new Map(Object.entries(json).map(([key, item]) => [key, fromJson(item, options)]));
}
