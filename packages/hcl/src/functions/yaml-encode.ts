import type { HclFunction } from "../eval/scope.ts";
import { asString } from "../values/types.ts";
import { CHARS_PER_STEP, checkSize, isMapping, isSequence, type Value } from "../values/value.ts";
import { fixed } from "./define.ts";

// The text ends up in files and environment variables, so it follows libyaml to the byte. No library on npm does.
const LINE_WIDTH = 80;
const MAX_SIMPLE_KEY_BYTES = 128;
const UNPRINTABLE = /(?!\n)[\p{Cc}\u2028\u2029\ufeff\ufffe\uffff\u{10000}-\u{10ffff}]/u;
const ESCAPES = new Map(
  Array.from('\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029', (char, at) => [char, `\\${'0abtnvfre"\\NLP'[at]}`]),
);

function escaped(char: string): string {
  const known = ESCAPES.get(char);
  if (known || !UNPRINTABLE.test(char)) return known ?? char;
  const hex = (char.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return hex.length <= 2 ? `\\x${hex.padStart(2, "0")}` : hex.length <= 4 ? `\\u${hex}` : `\\U${hex.padStart(8, "0")}`;
}

/** In double quotes, folded at a space once the line is full. */
function quoted(text: string, indent: string, startColumn: number): string {
  checkSize(text.length / 2);
  const chars = [...text];
  let column = startColumn + 1;
  const written = chars.map((char, at) => {
    const folds = char === " " && column > LINE_WIDTH && at > 0 && at < chars.length - 1 && chars[at - 1] !== " ";
    const piece = folds ? `\n${indent}${chars[at + 1] === " " ? "\\" : ""}` : escaped(char);
    column = folds ? piece.length - 1 : column + piece.length;
    return piece;
  });
  return `"${written.join("")}"`;
}

function scalar(text: string, indent: string, column: number): string {
  if (!text.includes("\n") || / (\n|$)/.test(text) || UNPRINTABLE.test(text))
    return `${quoted(text, indent, column)}\n`;
  const chomping = !text.endsWith("\n") ? "-" : text === "\n" || text.endsWith("\n\n") ? "+" : "";
  const lines = text.replace(/\n$/, "").split("\n");
  checkSize(lines.length * (1 + indent.length / CHARS_PER_STEP));
  return `|${/^[ \n]/.test(text) ? "2" : ""}${chomping}\n${lines.map((line) => `${line && indent + line}\n`).join("")}`;
}

function entriesIn(value: Value): number {
  return isSequence(value) ? value.items.length : isMapping(value) ? value.entries.size : 0;
}

/** The first line starts at `column`, with no indentation of its own; the others start with `indent`. */
function emit(value: Value, indent: string, column: number): string {
  const deeper = `${indent}  `;
  if (typeof value === "string") return scalar(value, indent || deeper, column);
  checkSize(entriesIn(value) * (indent.length / CHARS_PER_STEP));
  if (isSequence(value))
    return value.items.map((item) => `- ${emit(item, deeper, deeper.length)}`).join(indent) || "[]\n";
  if (!isMapping(value)) return `${value === null ? "null" : asString(value)}\n`;
  const entries = Array.from(value.entries, ([key, item]) => {
    if (key.includes("\n") || Buffer.byteLength(key) > MAX_SIMPLE_KEY_BYTES) {
      return `? ${emit(key, deeper, deeper.length)}${indent}: ${emit(item, deeper, deeper.length)}`;
    }
    const head = `${quoted(key, "", Number.NEGATIVE_INFINITY)}:`;
    if (entriesIn(item) === 0) return `${head} ${emit(item, deeper, indent.length + head.length + 1)}`;
    const below = isSequence(item) ? indent : deeper;
    return `${head}\n${below}${emit(item, below, below.length)}`;
  });
  return entries.join(indent) || "{}\n";
}

export const yamlEncode: HclFunction = fixed((value) => {
  const isPlain = typeof value !== "string" && !isSequence(value) && !isMapping(value);
  return emit(value, "", 0) + (isPlain ? "...\n" : "");
});
