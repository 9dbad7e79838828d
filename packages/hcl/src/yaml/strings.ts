import { Failure } from "../values/failure.ts";
import { CHARS_PER_STEP, checkSize } from "../values/value.ts";

const LINE_WIDTH = 80;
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
export function quoted(text: string, indent: string, startColumn: number): string {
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

export function scalar(text: string, indent: string, column: number): string {
  if (!text.includes("\n") || / (\n|$)/.test(text) || UNPRINTABLE.test(text))
    return `${quoted(text, indent, column)}\n`;
  const chomping = !text.endsWith("\n") ? "-" : text === "\n" || text.endsWith("\n\n") ? "+" : "";
  const lines = text.replace(/\n$/, "").split("\n");
  checkSize(lines.length * (1 + indent.length / CHARS_PER_STEP));
  return `|${/^[ \n]/.test(text) ? "2" : ""}${chomping}\n${lines.map((line) => `${line && indent + line}\n`).join("")}`;
}

/** A string as libyaml writes it when it may not be plain. Nothing if it is too large. */
export function yamlQuotedOrLiteral(text: string, indent: string, column: number): string | undefined {
  try {
    return scalar(text, indent, column);
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
