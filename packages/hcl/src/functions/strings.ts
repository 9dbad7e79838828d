import type { RE2JS } from "re2js";
import { compileRegex } from "../regex.ts";
import { regexWeight } from "../regex-weight.ts";
import { Failure, Overrun } from "../values/failure.ts";
import { characters } from "../values/text.ts";
import { asInteger, asItems, asString } from "../values/types.ts";
import { CHARS_PER_STEP, checkSize, sequence, type Value } from "../values/value.ts";
import { costPerCharacter, type Functions, fixed, ofText, variadic } from "./define.ts";

const SEARCH_PATIENCE_MS = 2000;
const STEPS_PER_MS = 100;

/** Joins pieces, unless the result would be past the limit. */
function joinLimited(pieces: readonly string[], separator: string): string {
  checkSize(pieces.reduce((sum, piece) => sum + piece.length + separator.length, 0) / CHARS_PER_STEP);
  return pieces.join(separator);
}

function split(text: string, separator: string): string[] {
  return separator === "" ? [...text] : text.split(separator);
}

/** Go changes case one character for one: "ß" stays. */
function changeCase(text: string, change: (text: string) => string): string {
  return text.replace(/\p{ASCII}+|./gsu, (run) => {
    const changed = change(run);
    return changed.length === run.length ? changed : run === "İ" ? "i" : run;
  });
}

function trimWhere(text: string, unwanted: (char: string) => boolean, atStart = true): string {
  const chars = [...text];
  const first = atStart ? chars.findIndex((char) => !unwanted(char)) : 0;
  return chars.slice(first, chars.findLastIndex((char) => !unwanted(char)) + 1).join("");
}

function substring(text: string, offset: number, length: number): string {
  const rest = characters(text).slice(offset);
  return (length < 0 ? rest : rest.slice(0, length)).join("");
}

function regexOf(pattern: string): RE2JS {
  const regex = compileRegex(pattern);
  if (typeof regex === "string") throw new Failure(`The pattern is not valid: ${regex}.`);
  return regex;
}

/** As Go does it: `$1`, `${1}` and `${name}` name groups, and an empty match just after another is skipped. */
function replaceMatches(text: string, pattern: string, replacement: string): string {
  const regex = regexOf(pattern);
  const named = regex.namedGroups();
  const matcher = regex.matcher(text);
  // One search is linear, but each may read to the end of the text, as for `a*b|a`. No count beforehand tells that.
  const allowedMs = Math.round(SEARCH_PATIENCE_MS + regexCost(text, pattern, replacement) / STEPS_PER_MS);
  const deadlineMs = performance.now() + allowedMs;
  let [result, copied, any] = ["", 0, false];
  for (let from = 0; from <= text.length && matcher.find(from); ) {
    if (performance.now() > deadlineMs)
      throw new Overrun(`regex_replace() takes more than the limit of ${allowedMs} ms for this pattern and text.`);
    const [start, end] = [matcher.start(), matcher.end()];
    from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
    if (any && end === copied) continue;
    result += text.slice(copied, start);
    for (const [index, piece] of replacement.split(/(\$\$|\$\w+|\$\{\w+\})/).entries()) {
      const name = piece.replace(/[${}]/g, "");
      const group = /^\d+$/.test(name) ? Number(name) : Object.hasOwn(named, name) ? named[name] : undefined;
      const captured =
        index % 2 === 1 && group !== undefined && group <= regex.groupCount() ? matcher.group(group) : "";
      result += index % 2 === 0 ? piece : piece === "$$" ? "$" : (captured ?? "");
      checkSize(result.length / CHARS_PER_STEP);
    }
    [copied, any] = [end, true];
  }
  return result + text.slice(copied);
}

function regexCost(text: Value, pattern: Value, replacement: Value): number {
  const size = (value: Value): number => (typeof value === "string" ? value.length : 0) + 1;
  const program = regexOf(asString(pattern)).programSize();
  return 20 + Math.max(program, regexWeight(asString(pattern))) + (size(text) * (program + size(replacement))) / 16;
}

const perCharacter = (call: (...args: string[]) => Value): Functions[string] => ({
  ...ofText(call),
  cost: costPerCharacter,
});
const reverse = perCharacter((text) => characters(text).reverse().join(""));

export const stringFunctions: Functions = {
  chomp: perCharacter((text) => trimWhere(text, (char) => char === "\n" || char === "\r", false)),
  indent: fixed((count, text) => {
    if (asInteger(count) < 0) throw new Failure("The number of spaces cannot be negative.");
    checkSize(asInteger(count) / CHARS_PER_STEP);
    return joinLimited(asString(text).split("\n"), `\n${" ".repeat(asInteger(count))}`);
  }, costPerCharacter),
  join: variadic(2, (separator, ...lists) => joinLimited(lists.flatMap(asItems).map(asString), asString(separator))),
  lower: ofText((text) => changeCase(text, (run) => run.toLowerCase())),
  regex_replace: { ...ofText(replaceMatches), cost: regexCost },
  replace: perCharacter((text, old, fresh) => joinLimited(old === "" ? ["", ...text, ""] : text.split(old), fresh)),
  reverse,
  split: perCharacter((separator, text) => sequence("list", split(text, separator))),
  strlen: perCharacter((text) => characters(text).length),
  strrev: reverse,
  substr: fixed(
    (text, offset, length) => substring(asString(text), asInteger(offset), asInteger(length)),
    costPerCharacter,
  ),
  title: perCharacter((text) =>
    text.replace(/(?<=^|\s|(?!\w)\p{ASCII})\p{L}/gu, (char) => changeCase(char, (it) => it.toUpperCase())),
  ),
  trim: perCharacter((text, cutset) => {
    const unwanted = new Set(cutset);
    return trimWhere(text, (char) => unwanted.has(char));
  }),
  trimprefix: ofText((text, prefix) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimspace: ofText((text) => text.trim()),
  trimsuffix: ofText((text, suffix) => (text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text)),
  upper: ofText((text) => changeCase(text, (run) => run.toUpperCase())),
};
