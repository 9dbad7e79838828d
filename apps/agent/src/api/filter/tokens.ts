import { AccessError } from "../../model/access-error.ts";

export interface Token {
  readonly kind: "word" | "number" | "string" | "mark" | "end";
  /** Of a string, what it stands for. */
  readonly text: string;
  readonly position: number;
}

const TOKEN =
  /(?<word>[a-z][\w/]*)|(?<number>(?<=\.)\d+|-?\d+(?:\.\d+)?)|(?<string>`[^`]*`|"(?:[^"\\]|\\.)*")|(?<mark>[=!]=|[()[\]{}.,_])|(?<other>\S)/gis;

export function malformed(position: number, problem: string): AccessError {
  return new AccessError(400, `Cannot read the filter at character ${position + 1}: ${problem}`);
}

export function tokenize(filter: string): Token[] {
  return [...filter.matchAll(TOKEN)].map(({ 0: text, index: position, groups = {} }) => {
    if (groups.other) throw malformed(position, describeStray(text));
    if (groups.string) return { kind: "string", text: unquote(text, position), position };
    return { kind: groups.word ? "word" : groups.number ? "number" : "mark", text, position };
  });
}

function unquote(quoted: string, position: number): string {
  if (quoted.startsWith("`")) return quoted.slice(1, -1);
  try {
    return JSON.parse(quoted);
  } catch {
    throw malformed(position, "this string has an unknown escape; between `backticks` a backslash is itself");
  }
}

function describeStray(character: string): string {
  if ('"`'.includes(character)) return "this string is never closed";
  if ("<>".includes(character)) return "a filter cannot compare by size";
  if ("&|!".includes(character)) return "write and, or and not as words";
  if (character === "=") return "write == to compare";
  return `${JSON.stringify(character)} is unexpected; text goes in "double quotes"`;
}
