import { quote } from "../diagnostics.ts";
import { LIMITS } from "../limits.ts";
import type { Data } from "../syntax/tree.ts";
import { Overrun } from "./failure.ts";
import { compareNumbers, formatNumber, type Num } from "./number.ts";
import { compareText, normalize } from "./text.ts";

export type Value = null | Primitive | Sequence | Mapping;
export type Primitive = string | boolean | Num;

/** Values are shared, so a short file can describe a huge one. Each knows how large it would be if written out. */
interface Measured {
  readonly size: number;
  readonly depth: number;
}

export interface Sequence extends Measured {
  readonly kind: "tuple" | "list" | "set";
  readonly items: readonly Value[];
}

export interface Mapping extends Measured {
  readonly kind: "object" | "map";
  /** Sorted by key. */
  readonly entries: ReadonlyMap<string, Value>;
}

export const CHARS_PER_STEP = 16;

export function isNumber(value: Value): value is Num {
  return typeof value === "number" || (typeof value === "object" && value?.kind === "number");
}

export function isSequence(value: Value): value is Sequence {
  return typeof value === "object" && value !== null && "items" in value;
}

export function isMapping(value: Value): value is Mapping {
  return typeof value === "object" && value !== null && "entries" in value;
}

export function sizeOf(value: Value): number {
  if (typeof value === "string") return 1 + Math.floor(value.length / CHARS_PER_STEP);
  if (typeof value !== "object" || value === null) return 1;
  // Printing one takes a search over big integers.
  return value.kind === "number" ? 100 : value.size;
}

/** Call this before making something whose size the input chooses. */
export function checkSize(steps: number): void {
  if (steps > LIMITS.steps) throw new Overrun(`This value is larger than the limit of ${LIMITS.steps} steps.`);
}

function measure(values: Iterable<Value>, overhead: number): Measured {
  let [size, depth] = [overhead, 0];
  for (const value of values) {
    size += sizeOf(value);
    if (isSequence(value) || isMapping(value)) depth = Math.max(depth, value.depth);
  }
  checkSize(size);
  if (depth >= LIMITS.nesting) throw new Overrun(`This value is nested deeper than the limit of ${LIMITS.nesting}.`);
  return { size, depth: depth + 1 };
}

export function sequence(kind: Sequence["kind"], values: readonly Value[]): Sequence {
  const items = kind === "set" ? unique(values).sort(compareMembers) : values;
  const { size, depth } = measure(items, 2);
  return { kind, items, size, depth };
}

/** Of two entries with one key, the later wins. */
export function mapping(kind: Mapping["kind"], pairs: Iterable<readonly [string, Value]>): Mapping {
  const entries = new Map([...pairs].sort(([a], [b]) => compareText(a, b)));
  let overhead = 6;
  for (const key of entries.keys()) overhead += sizeOf(key);
  const { size, depth } = measure(entries.values(), overhead);
  return { kind, entries, size, depth };
}

export function fromData(data: Data): Value {
  if (data.kind === "scalar") return typeof data.value === "string" ? normalize(data.value) : data.value;
  if (data.kind === "list") return sequence("tuple", data.items.map(fromData));
  const pairs = data.members.map(({ key, value }) => [normalize(key), fromData(value)] as const);
  return mapping("object", pairs);
}

/** Equal for equal values and for no others. As in HCL, a list never equals a tuple, nor a map an object. */
export function identity(value: Value): string {
  if (isNumber(value)) return formatNumber(value);
  if (isSequence(value)) return `${value.kind}[${value.items.map(identity)}]`;
  if (!isMapping(value)) return JSON.stringify(value);
  return `${value.kind}{${Array.from(value.entries, ([key, item]) => JSON.stringify(key) + identity(item))}}`;
}

export function equal(a: Value, b: Value): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  return a.kind === b.kind && identity(a) === identity(b);
}

export function unique(values: readonly Value[]): Value[] {
  return [...new Map(values.map((value) => [identity(value), value])).values()];
}

function compareMembers(a: Value, b: Value): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (isNumber(a) && isNumber(b)) return compareNumbers(a, b);
  return typeof a === "string" && typeof b === "string" ? compareText(a, b) : compareText(identity(a), identity(b));
}

/** For messages: `the text "abc"`, `a list`. */
export function describe(value: Value): string {
  if (typeof value === "string") return `the text ${quote(value)}`;
  if (isNumber(value)) return `the number ${formatNumber(value).slice(0, 40)}`;
  return isSequence(value) ? "a list" : isMapping(value) ? "a map" : `${value}`;
}
