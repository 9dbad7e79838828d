import type { Place, Source } from "../diagnostics.ts";
import { Scanner } from "./scanner.ts";
import { escapeSequence } from "./template.ts";
import type { Data, Member } from "./tree.ts";

const BARE_KEY = /[\p{L}_][\p{L}\p{N}_.-]*/uy;
const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

/**
 * Parses HCL 1, the language of Nomad's agent configuration. It has no expressions, keys may be quoted or dotted,
 * and `a "b" { ... }` is the same as `a = { b = { ... } }`.
 */
export function parseHcl1(source: Source): Data {
  const scanner = new Scanner(source);
  scanner.multiline = true;
  return record(scanner, { source, start: 0 }, "");
}

function record(scanner: Scanner, { source, start }: Place, close: "}" | ""): Data {
  const members: Member[] = [];
  while (scanner.peek() !== close) {
    if (scanner.peek() === "") throw scanner.error('This block has no closing "}".', start);
    members.push(member(scanner, false));
    scanner.take(",");
  }
  scanner.at += close.length;
  return { kind: "record", source, start, members };
}

function member(scanner: Scanner, isLabel: boolean): Member {
  const place = scanner.place();
  const key = scanner.peek() === '"' ? string(scanner) : scanner.match(BARE_KEY);
  if (key === undefined) throw scanner.unexpected(isLabel ? '"=" or "{"' : "a setting or a block");
  if ((!isLabel && scanner.take("=")) || scanner.peek() === "{") return { ...place, key, value: value(scanner) };
  if (scanner.peek() === "=") throw scanner.error('Expected "=" or "{" before this.', place.start);
  const inner = scanner.nested(true, () => member(scanner, true));
  return { ...place, key, value: { kind: "record", ...place, members: [inner] } };
}

function value(scanner: Scanner): Data {
  const place = scanner.place();
  if (scanner.take("{")) return scanner.nested(true, () => record(scanner, place, "}"));
  if (scanner.take("[")) {
    const items = scanner.nested(true, () => scanner.commaSeparated("]", () => value(scanner)));
    return { kind: "list", ...place, items };
  }
  if (scanner.peek() === '"') return { kind: "scalar", ...place, value: string(scanner) };
  if (scanner.take("<<")) return { kind: "scalar", ...place, value: heredoc(scanner, place) };
  const word = scanner.match(/(?:true|false)\b|0x[\da-fA-F]{1,12}\b|0[0-7]{1,16}\b/y);
  if (word === "true" || word === "false") return { kind: "scalar", ...place, value: word === "true" };
  const number = word ? Number(word.replace(/^0(?!x)/, "0o")) : scanner.number(NUMBER);
  if (number === undefined) throw scanner.unexpected("a value", " Text goes in double quotes.");
  return { kind: "scalar", ...place, value: number };
}

function string(scanner: Scanner): string {
  const start = scanner.at++;
  let result = "";
  for (let char = scanner.text[scanner.at]; char !== '"'; char = scanner.text[scanner.at]) {
    if (char === undefined || char === "\n") throw scanner.error("This string has no closing quote.", start);
    result += char === "\\" ? escapeSequence(scanner) : scanner.match(/[^"\\\n]+/y);
  }
  scanner.at++;
  return result;
}

function heredoc(scanner: Scanner, { start }: Place): string {
  const indented = scanner.take("-");
  const marker = scanner.expectName('a marker such as EOT after "<<"');
  if (scanner.match(/\n/y) === undefined) throw scanner.unexpected("a new line after the heredoc's marker");
  const lines: string[] = [];
  for (let line = scanner.match(/[^\n]*\n?/y); line; line = scanner.match(/[^\n]*\n?/y)) {
    if (line.trim() === marker) {
      const indent = indented ? line.slice(0, line.indexOf(marker)) : "";
      const shared = lines.every((each) => each.startsWith(indent)) ? indent.length : 0;
      return lines.map((each) => each.slice(shared)).join("");
    }
    lines.push(line);
  }
  throw scanner.error(`This heredoc has no closing ${marker}.`, start);
}
