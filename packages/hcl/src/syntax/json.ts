import type { Source } from "../diagnostics.ts";
import { Scanner } from "./scanner.ts";
import type { Data, Member } from "./tree.ts";

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

/** Whether a source holds a JSON object: no HCL file starts with a brace. */
export function isJson(source: Source): boolean {
  return new Scanner(source).peek(true) === "{";
}

/** Parses JSON, keeping positions and exact numbers. Comments and trailing commas are allowed. */
export function parseJson(source: Source): Data {
  const scanner = new Scanner(source);
  scanner.multiline = true;
  const data = value(scanner);
  if (scanner.peek() !== "") throw scanner.unexpected("the end of the JSON");
  return data;
}

function value(scanner: Scanner): Data {
  const { source, start } = scanner.place();
  if (scanner.take("{")) {
    const members = scanner.nested(true, () => scanner.commaSeparated("}", () => member(scanner)));
    return { kind: "record", source, start, members };
  }
  if (scanner.take("[")) {
    const items = scanner.nested(true, () => scanner.commaSeparated("]", () => value(scanner)));
    return { kind: "list", source, start, items };
  }
  if (scanner.peek() === '"') return { kind: "scalar", source, start, value: string(scanner) };
  const word = scanner.match(/true|false|null/y);
  const scalar = word === undefined ? scanner.number(NUMBER) : word === "null" ? null : word === "true";
  if (scalar === undefined) throw scanner.unexpected("a JSON value");
  return { kind: "scalar", source, start, value: scalar };
}

function member(scanner: Scanner): Member {
  if (scanner.peek() !== '"') throw scanner.unexpected("a key in double quotes");
  const start = scanner.at;
  const key = string(scanner);
  scanner.expect(":");
  return { source: scanner.source, start, key, value: value(scanner) };
}

function string(scanner: Scanner): string {
  const { text, at: start } = scanner;
  let end = start + 1;
  while (end < text.length && text[end] !== '"' && text[end] !== "\n") end += text[end] === "\\" ? 2 : 1;
  if (text[end] !== '"') throw scanner.error("This string has no closing quote.");
  scanner.at = end + 1;
  try {
    return JSON.parse(text.slice(start, scanner.at));
  } catch {
    throw scanner.error("This string holds a bad escape sequence, a tab or another control character.", start);
  }
}
