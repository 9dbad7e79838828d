import { fromBytes, strayByte, toBytes } from "./bytes.ts";
import { equal, less } from "./compare.ts";
import { FunctionError } from "./errors.ts";
import { hex, isPrintable } from "./format/text.ts";
import { printable, sprint } from "./format/value.ts";
import {
  type Functions,
  func,
  GoFunction,
  isList,
  isTrue,
  type Kind,
  sliceOf,
  typeName,
  type Value,
  variadic,
  zeroOf,
} from "./values.ts";

const PRIMITIVES = { string: "string", int: "bigint", float: "number", bool: "boolean" };

export function accepts(kind: Kind, value: Value): boolean {
  if (kind === "any") return true;
  return kind === "list" ? isList(value) : kind === "map" ? value instanceof Map : typeof value === PRIMITIVES[kind];
}

export function countProblem({ parameters: { length }, rest }: GoFunction, count: number): string | undefined {
  return count === length || (rest && count > length)
    ? undefined
    : `want ${rest ? "at least " : ""}${length} got ${count}`;
}

function position(index: Value, highest: number): number {
  if (typeof index !== "bigint") throw new FunctionError(`cannot index slice/array with type ${typeName(index)}`);
  if (index < 0n || index > highest) throw new FunctionError(`index out of range: ${index}`);
  return Number(index);
}

function itemOf(from: Value, key: Value): Value {
  if (isList(from)) return from[position(key, from.length - 1)];
  if (typeof from === "string") {
    const bytes = toBytes(from);
    return BigInt(bytes.readUInt8(position(key, bytes.length - 1)));
  }
  if (!(from instanceof Map)) throw new FunctionError(`can't index item of type ${typeName(from)}`);
  const keyType = /^map\[(interface|int)/.exec(typeName(from))?.[1] ?? "string";
  if (keyType !== "interface" && typeName(key) !== keyType)
    throw new FunctionError(`value has type ${typeName(key)}; should be ${keyType}`);
  return from.has(key as string) ? from.get(key as string) : zeroOf(from);
}

function slice(from: Value, indexes: readonly Value[]): Value {
  const items = typeof from === "string" ? toBytes(from) : from;
  if (!(items instanceof Uint8Array) && !isList(items))
    throw new FunctionError(`can't slice item of type ${typeName(from)}`);
  if (indexes.length > (isList(from) ? 3 : 2)) throw new FunctionError(`too many slice indexes: ${indexes.length}`);
  const [start = 0, end = items.length, capacity = end] = indexes.map((index) => position(index, items.length));
  if (start > end || end > capacity) throw new FunctionError("invalid slice index: they must not decrease");
  return items instanceof Uint8Array ? fromBytes(items.subarray(start, end)) : sliceOf(items, start, end);
}

function lengthOf(value: Value): number {
  if (typeof value === "string") return toBytes(value).length;
  if (isList(value)) return value.length;
  if (value instanceof Map) return value.size;
  throw new FunctionError(`len of type ${typeName(value)}`);
}

const HTML: Readonly<Record<string, string>> = { "\0": "\ufffd", "&": "&amp;", "<": "&lt;", ">": "&gt;" };
const escapeHtml = (text: string): string =>
  text.replace(/[\0"'&<>]/g, (char) => HTML[char] ?? `&#${char.charCodeAt(0)};`);

const escapeJs = (text: string): string =>
  text.replace(/[\\'"<>&=]|[^ -\x7f]/gu, (char) => {
    if ("\\'\"".includes(char)) return `\\${char}`;
    const stays = char > "\x7f" && (isPrintable(char) || strayByte(char) !== undefined);
    return stays ? char : `\\u${hex(char.codePointAt(0) ?? 0, 4).toUpperCase()}`;
  });

const escapeQuery = (text: string): string =>
  toBytes(text)
    .toString("latin1")
    .replace(/[^\w.~-]/g, (byte) => (byte === " " ? "+" : `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`));

const escaper = (change: (text: string) => string): GoFunction =>
  variadic([], "any", (args, run) => {
    const text = sprint(args.map(printable), run);
    run.spend(text.length / 4);
    return change(text);
  });

/** The evaluator stops `and` and `or` early. If it did not, the last argument is the answer. */
const last = (): GoFunction => variadic(["any"], "any", (first, rest) => [first, ...rest].at(-1));

export const BUILTINS: Functions = {
  and: last(),
  or: last(),
  not: func(["any"], (value) => !isTrue(value)),
  eq: variadic(["any", "any"], "any", (a, b, rest) => [b, ...rest].some((other) => equal(a, other))),
  ne: func(["any", "any"], (a, b) => !equal(a, b)),
  lt: func(["any", "any"], less),
  le: func(["any", "any"], (a, b) => less(a, b) || equal(a, b)),
  gt: func(["any", "any"], (a, b) => !less(a, b) && !equal(a, b)),
  ge: func(["any", "any"], (a, b) => !less(a, b)),
  len: func(["any"], (value) => BigInt(lengthOf(value))),
  index: variadic(["any"], "any", (from, keys) => {
    if (from == null) throw new FunctionError("index of untyped nil");
    return keys.reduce(itemOf, from);
  }),
  slice: variadic(["any"], "any", slice),
  call: variadic(["any"], "any", (callee, args, run) => {
    if (!(callee instanceof GoFunction)) throw new FunctionError(`non-function of type ${typeName(callee)}`);
    const problem = countProblem(callee, args.length);
    if (problem) throw new FunctionError(`wrong number of args: ${problem}`);
    const wrong = args.findIndex((value, index) => !accepts(callee.parameters[index] ?? callee.rest ?? "any", value));
    if (wrong >= 0) throw new FunctionError(`arg ${wrong} has the wrong type, ${typeName(args[wrong])}`);
    return callee.call(args, run);
  }),
  print: variadic([], "any", sprint),
  println: variadic([], "any", (args, run) => run.format(`${args.map(() => "%v").join(" ")}\n`, args)),
  printf: variadic(["string"], "any", (format, args, run) => run.format(format, args)),
  html: escaper(escapeHtml),
  js: escaper(escapeJs),
  urlquery: escaper(escapeQuery),
};
