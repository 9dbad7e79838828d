import {
  type Execution,
  type Functions,
  func,
  isList,
  isNil,
  Struct,
  sortedEntries,
  type Value,
} from "@cgwarden/gotemplate";
import { fail, joined } from "./support.ts";

// The layout is that of BurntSushi's encoder, which no library on npm has.
type Entry = readonly [string, Value];

const isTable = (value: Value): boolean => value instanceof Map || value instanceof Struct;
const isTableList = (value: Value): value is readonly Value[] =>
  isList(value) && value.length > 0 && value.every(isTable);
const isSection = (value: Value): boolean => isTable(value) || isTableList(value);
const quote = (text: string): string => JSON.stringify(text).replaceAll("\x7f", "\\u007f");
const keyOf = (name: string): string => (/^[\w-]+$/.test(name) ? name : quote(name));

/** Plain values come before tables, and nils are left out. */
function entriesOf(table: Value, run: Execution): Entry[] {
  const all =
    table instanceof Struct ? Object.entries(table.fields) : table instanceof Map ? sortedEntries(table, run) : [];
  run.spend(1);
  const entries = all.filter(([, value]) => !isNil(value)).map(([key, value]): Entry => [keyOf(`${key}`), value]);
  return entries.sort(([, a], [, b]) => Number(isSection(a)) - Number(isSection(b)));
}

function float(value: number, run: Execution): string {
  if (!Number.isFinite(value)) return run.print(value).replace("+", "").toLowerCase();
  const [digits = "", exponent] = value.toExponential().split("e");
  const [significant, power] = [digits.replace(".", ""), Number(exponent)];
  if (Number.isInteger(value)) return `${significant.padEnd(power + (value < 0 ? 2 : 1), "0")}.0`;
  return run.format("%.*f", [BigInt(significant.replace("-", "").length - 1 - power), value]);
}

function inline(value: Value, run: Execution): string {
  run.spend(typeof value === "string" ? 1 + value.length / 16 : 1);
  if (value == null) return fail("TOML has no nil");
  if (typeof value === "string") return quote(value);
  if (typeof value === "number") return float(value, run);
  if (isList(value))
    return `[${joined(
      value.map((item) => inline(item, run)),
      ", ",
      run,
    )}]`;
  if (!isTable(value)) return run.print(value);
  return `{${joined(
    entriesOf(value, run).map(([key, item]) => `${key} = ${inline(item, run)}`),
    ", ",
    run,
  )}}`;
}

function section(table: Value, path: readonly string[], run: Execution): string[] {
  const indent = "  ".repeat(path.length);
  return entriesOf(table, run).flatMap(([key, value]) => {
    if (!isSection(value)) return `${indent}${key} = ${inline(value, run)}`;
    const inner = [...path, key];
    const name = joined(inner, ".", run);
    run.spend(name.length / 8);
    if (isTableList(value)) return value.flatMap((item) => ["", `${indent}[[${name}]]`, ...section(item, inner, run)]);
    return [...(path.length === 0 ? [""] : []), `${indent}[${name}]`, ...section(value, inner, run)];
  });
}

export const functions: Functions = {
  toTOML: func(["any"], (value, run) => {
    if (isTableList(value)) fail("a list of tables needs a key");
    return isTable(value) ? joined(section(value, [], run), "\n", run).trim() : inline(value, run);
  }),
};
