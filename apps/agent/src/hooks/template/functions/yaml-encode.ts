import { compareText, type Execution, isList, Struct, toBytes, type Value } from "@cgwarden/gotemplate";
import { yamlQuotedOrLiteral } from "@cgwarden/hcl/internal";
import { fail, joined } from "./support.ts";
import { plainScalar } from "./yaml-scalars.ts";

// A changed byte restarts a task, so this follows Go's yaml.v2 rather than a library's taste.
const LINE_WIDTH = 80;
const MAX_SIMPLE_KEY_BYTES = 128;
const NEEDS_ESCAPES = /[\p{Cc}\u2028\u2029\ufeff\ufffe\uffff\u{10000}-\u{10ffff}]/u;
const LOOKS_LIKE_TIME =
  /^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$|^\d{4}-\d\d?-\d\d?( \d\d?:\d\d?:\d\d?(\.\d+)?|[Tt]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[+-]\d\d:\d\d))?$/;
const HAS_INDICATOR = /^(---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[?-]( |$))|:( |$)| #| $/;

/** Breaks a full line at a lone space. */
function folded(text: string, indent: string, startColumn: number, margin: number): string {
  const chars = [...text];
  let column = startColumn;
  const pieces = chars.map((char, at) => {
    const isLoneSpace = char === " " && chars[at - 1] !== " " && chars[at + 1] !== " ";
    const folds = isLoneSpace && column > LINE_WIDTH && at > margin && at < chars.length - 1 - margin;
    column = folds ? indent.length : column + 1;
    return folds ? `\n${indent}` : char;
  });
  return `${pieces.join("")}\n`;
}

function scalar(value: Value, indent: string, column: number, run: Execution): string {
  if (typeof value === "number" && !Number.isFinite(value))
    return `${run
      .print(value)
      .replace(/\+?([IN])/, ".$1")
      .toLowerCase()}\n`;
  if (typeof value !== "string") return `${value == null ? "null" : run.print(value)}\n`;
  run.spend((value.length * (1 + indent.length / 32)) / 4);
  if (/\p{Cs}/u.test(value)) fail("the text is not UTF-8");
  if (NEEDS_ESCAPES.test(value) || plainScalar(value) !== value || LOOKS_LIKE_TIME.test(value))
    return yamlQuotedOrLiteral(value, indent, column) ?? fail("a string is too long");
  return HAS_INDICATOR.test(value)
    ? folded(`'${value.replaceAll("'", "''")}'`, indent, column, 1)
    : folded(value, indent, column, 0);
}

/** Numbers come first and count by value, inside a key too, and letters come after other characters. */
function compareKeys(a: Value, b: Value): number {
  if (typeof a !== "string" || typeof b !== "string")
    return typeof a === "string" ? 1 : typeof b === "string" ? -1 : Number(a) - Number(b);
  const [left, right] = [a.match(/\d+|\D/gu) ?? [], b.match(/\d+|\D/gu) ?? []];
  const at = left.findIndex((part, index) => part !== right[index]);
  const [x, y] = [left[at], right[at]];
  if (x === undefined || y === undefined) return left.length - right.length;
  const rank = (part: string): number => (/\p{L}/u.test(part) ? 2 : /\d/.test(part) ? 1 : 0);
  return rank(x) - rank(y) || (rank(x) === 1 ? Number(x) - Number(y) || x.length - y.length : compareText(x, y));
}

function entriesOf(value: Value, run: Execution): [Value, Value][] | undefined {
  if (value instanceof Struct) return Object.entries(value.fields).map(([name, item]) => [name.toLowerCase(), item]);
  if (!(value instanceof Map)) return undefined;
  return [...value].sort(([a], [b]) => {
    run.spend(`${a}${b}`.length / 32);
    return compareKeys(a, b);
  });
}

const isBlock = (value: Value): boolean =>
  isList(value) ? value.length > 0 : value instanceof Map ? value.size > 0 : value instanceof Struct;

/** The first line starts at `column`, with no indentation of its own; the others start with `indent`. */
export function emit(value: Value, indent: string, column: number, run: Execution): string {
  const deeper = `${indent}  `;
  const nested = (item: Value): string => emit(item, deeper, deeper.length, run);
  run.spend(1 + indent.length / 8);
  if (isList(value))
    return (
      joined(
        value.map((item) => `- ${nested(item)}`),
        indent,
        run,
      ) || "[]\n"
    );
  const lines = entriesOf(value, run)?.map(([key, item]) => {
    if (typeof key === "string" && (key.includes("\n") || toBytes(key).length > MAX_SIMPLE_KEY_BYTES))
      return `? ${nested(key)}${indent}: ${nested(item)}`;
    const head = `${scalar(key, "", Number.NEGATIVE_INFINITY, run).slice(0, -1)}:`;
    if (!isBlock(item)) return `${head} ${emit(item, deeper, indent.length + head.length + 1, run)}`;
    const below = isList(item) ? indent : deeper;
    return `${head}\n${below}${emit(item, below, below.length, run)}`;
  });
  return lines ? joined(lines, indent, run) || "{}\n" : scalar(value, indent || deeper, column, run);
}
