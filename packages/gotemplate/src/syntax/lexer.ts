import { errorAt, type Source } from "../errors.ts";

type Word = "word" | "field" | "variable";
export interface Token {
  readonly type: Word | "text" | "open" | "close" | "number" | "string" | "char" | "sign" | "eof";
  readonly text: string;
  readonly at: number;
  readonly followsSpace: boolean;
}

const number = (digits: string, exponent: string): string => `${digits}*(?:\\.${digits}*)?${exponent}`;
const NUMBER = `(?:0[xX]${number("[\\da-fA-F_]", "(?:[pP][+-]?[\\d_]*)?")}|0[oO]${number("[0-7_]", "")}|0[bB]${number("[01_]", "")}|${number("[\\d_]", "(?:[eE][+-]?[\\d_]*)?")})i?`;
const PATTERNS: readonly (readonly [Token["type"], RegExp])[] = [
  ["string", /"[^"\\\n]*(?:\\[^\n][^"\\\n]*)*"|`[^`]*`/y],
  ["char", /'[^'\\\n]*(?:\\[^\n][^'\\\n]*)*'/y],
  ["number", new RegExp(`(?=[+\\-\\d]|\\.\\d)[+-]?${NUMBER}(?:[+-]${NUMBER})?`, "y")],
  ["variable", /\$[\p{L}\p{Nd}_]*/uy],
  ["field", /\.[\p{L}\p{Nd}_]*/uy],
  ["word", /[\p{L}\p{Nd}_]+/uy],
  ["sign", /:=|[=|(),]/y],
];
const UNTERMINATED: Readonly<Record<string, string>> = {
  '"': "unterminated quoted string",
  "`": "unterminated raw quoted string",
  "'": "unterminated character constant",
};

const isSpace = (char: string | undefined): boolean => char === " " || char === "\t" || char === "\r" || char === "\n";

export function tokenize(source: Source, left: string, right: string): Token[] {
  const { text } = source;
  const tokens: Token[] = [];
  let at = 0;

  function take(type: Token["type"], length: number, followsSpace = false): void {
    tokens.push({ type, text: text.slice(at, at + length), at, followsSpace });
    at += length;
  }

  /** Moves past the right delimiter if it is next, and past the space that its marker trims. */
  function close(): boolean {
    const trims = isSpace(text[at]) && text.startsWith(`-${right}`, at + 1);
    if (!trims && !text.startsWith(right, at)) return false;
    at += right.length + (trims ? 2 : 0);
    while (trims && isSpace(text[at])) at++;
    return true;
  }

  function comment(start: number): void {
    const end = text.indexOf("*/", at + 2);
    if (end < 0) throw errorAt(source, start, "unclosed comment");
    at = end + 2;
    if (!close()) throw errorAt(source, at, "comment ends before closing delimiter");
  }

  function token(followsSpace: boolean): void {
    for (const [type, pattern] of PATTERNS) {
      pattern.lastIndex = at;
      if (!pattern.test(text)) continue;
      take(type, pattern.lastIndex - at, followsSpace);
      const isWord = type === "word" || type === "field" || type === "variable";
      const next = text[at] ?? " ";
      if (isWord && !isSpace(next) && !".,|:()".includes(next) && !text.startsWith(right, at))
        throw errorAt(source, at, `bad character ${JSON.stringify(next)}`);
      return;
    }
    throw errorAt(source, at, UNTERMINATED[text.charAt(at)] ?? `unexpected ${JSON.stringify(text[at])} in action`);
  }

  function action(start: number): void {
    tokens.push({ type: "open", text: left, at: start, followsSpace: false });
    for (let followsSpace = false; ; ) {
      const end = at;
      if (close()) return void tokens.push({ type: "close", text: right, at: end, followsSpace });
      if (at >= text.length) throw errorAt(source, start, "unclosed action");
      const isBlank = isSpace(text[at]);
      if (isBlank) at++;
      else token(followsSpace);
      followsSpace = isBlank;
    }
  }

  for (let start = text.indexOf(left); start >= 0; start = text.indexOf(left, at)) {
    const inside = start + left.length;
    const trims = text[inside] === "-" && isSpace(text[inside + 1]);
    let end = start;
    while (trims && end > at && isSpace(text[end - 1])) end--;
    if (end > at) take("text", end - at);
    at = inside + (trims ? 2 : 0);
    if (text.startsWith("/*", at)) comment(start);
    else action(start);
  }
  if (at < text.length) take("text", text.length - at);
  take("eof", 0);
  return tokens;
}
