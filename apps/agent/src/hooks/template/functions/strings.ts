import { type Execution, type Functions, func, type Value, variadic } from "@cgwarden/gotemplate";
import { toStrings } from "./casts.ts";
import { asText, bytewise, fail, joined, STEPS_PER_CHAR, sprig, stringList, stringMap } from "./support.ts";

function trimWhile(text: string, isCut: (char: string) => boolean, run: Execution): string {
  run.spend(text.length / 16);
  const chars = [...text];
  const start = chars.findIndex((char) => !isCut(char));
  return start < 0 ? "" : chars.slice(start, chars.findLastIndex((char) => !isCut(char)) + 1).join("");
}

const trimSpace = (text: string, run: Execution): string =>
  trimWhile(text, (char) => /\p{White_Space}/u.test(char), run);

/** `strings.SplitN`; a negative count is no limit. */
function split(text: string, separator: string, run: Execution, count = -1): string[] {
  const parts = separator === "" ? [...text] : text.split(separator);
  run.spend(parts.length * STEPS_PER_CHAR);
  if (count < 0 || parts.length <= count) return parts;
  return count === 0 ? [] : [...parts.slice(0, count - 1), parts.slice(count - 1).join(separator)];
}

function splitTrimmed(text: string, separator: string, run: Execution): string[] {
  const trimmed = trimSpace(text, run);
  return trimmed === "" ? [] : split(trimmed, separator, run);
}

function repeat(text: string, count: bigint, run: Execution): string {
  if (count < 0n) fail("the count is negative");
  run.reserve(text.length * Number(count));
  return text.repeat(Number(count));
}

function indentAll(spaces: bigint, text: string, run: Execution): string {
  const pad = repeat(" ", spaces, run);
  return pad + joined(split(text, "\n", run), `\n${pad}`, run);
}

function substring(bytes: string, start: number, end: number): string {
  const [from, to] = start < 0 ? [0, end] : [start, end < 0 ? bytes.length : Math.min(end, bytes.length)];
  return from > to || to > bytes.length ? fail("slice bounds out of range") : bytes.slice(from, to);
}

const numbered = (parts: readonly string[]): Value => stringMap(parts.map((part, at) => [`_${at}`, part]));
const each = (format: string) =>
  variadic([], "any", (values, run) =>
    joined(
      toStrings(values, run).map((it) => run.format(format, [it])),
      " ",
      run,
    ),
  );

const trim = func(["string", "string"], (cutset, text, run) => {
  const cut = new Set(cutset);
  return trimWhile(text, (char) => cut.has(char), run);
});
const replaceAll = func(["string", "string", "string"], (old, next, text, run) =>
  joined(old === "" ? ["", ...split(text, "", run), ""] : split(text, old, run), next, run),
);
const affixes = {
  trimPrefix: func(["string", "string"], (prefix, text) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  trimSuffix: func(["string", "string"], (suffix, text) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
};

export const functions: Functions = {
  ...affixes,
  trim,
  replaceAll,
  trimSpace: func(["string"], trimSpace),
  join: func(["string", "list"], (separator, items, run) => joined(items.map(asText), separator, run)),
  split: func(["string", "string"], (separator, text, run) => stringList(splitTrimmed(text, separator, run))),
  splitToMap: func(["string", "string", "string"], (between, within, text, run) =>
    stringMap(
      splitTrimmed(text, between, run).flatMap((pair): [string, string][] => {
        const at = pair.indexOf(within);
        return at < 0 ? [] : [[pair.slice(0, at), pair.slice(at + within.length)]];
      }),
    ),
  ),
  indent: func(["int", "string"], (spaces, text, run) => {
    const pad = repeat(" ", spaces, run);
    return joined(
      split(text, "\n", run).map((line) => line && pad + line),
      "\n",
      run,
    );
  }),
  ...sprig({
    ...affixes,
    hello: func([], () => "Hello!"),
    trim: func(["string"], trimSpace),
    trimAll: trim,
    trimall: trim,
    replace: replaceAll,
    repeat: func(["int", "string"], (count, text, run) => repeat(text, count, run)),
    substr: func(["int", "int", "string"], (start, end, text) =>
      bytewise(text, (bytes) => substring(bytes, Number(start), Number(end))),
    ),
    trunc: func(["int", "string"], (count, text) =>
      bytewise(text, (bytes) => (count < 0n ? bytes.slice(Number(count)) : bytes.slice(0, Number(count)))),
    ),
    contains: func(["string", "string"], (part, text) => text.includes(part)),
    hasPrefix: func(["string", "string"], (part, text) => text.startsWith(part)),
    hasSuffix: func(["string", "string"], (part, text) => text.endsWith(part)),
    quote: each("%q"),
    squote: each("'%s'"),
    cat: each("%s"),
    indent: func(["int", "string"], indentAll),
    nindent: func(["int", "string"], (spaces, text, run) => `\n${indentAll(spaces, text, run)}`),
    plural: func(["string", "string", "int"], (one, many, count) => (count === 1n ? one : many)),
    toString: func(["any"], (value, run) => run.print(value)),
    toStrings: func(["any"], (value, run) => stringList(toStrings(value, run))),
    join: func(["string", "any"], (separator, items, run) => joined(toStrings(items, run), separator, run)),
    split: func(["string", "string"], (separator, text, run) => numbered(split(text, separator, run))),
    splitn: func(["string", "int", "string"], (separator, count, text, run) =>
      numbered(split(text, separator, run, Number(count))),
    ),
    splitList: func(["string", "string"], (separator, text, run) => stringList(split(text, separator, run))),
  }),
};
