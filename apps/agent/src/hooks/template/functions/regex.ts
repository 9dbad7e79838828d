import { type Execution, type Functions, func, typed, type Value } from "@cgwarden/gotemplate";
import { compileRegex, regexWeight } from "@cgwarden/hcl/internal";
import { fail, joined, ofText, orElse, sprig, stringList, withMust } from "./support.ts";

interface Match {
  readonly start: number;
  readonly end: number;
  /** By number or name. It must be asked before the next match is. */
  readonly group: (name: string) => string;
}

// A search may read to the end of the text for each match, which no count made beforehand shows.
const STEPS_PER_MILLISECOND = 300;

/** As in Go, an empty match that touches the one before it does not count. */
function* matches(pattern: string, text: string, run: Execution, most = -1): Generator<Match> {
  const regex = compileRegex(pattern);
  if (typeof regex === "string") return fail("the pattern is not a regular expression in Go's syntax, or is too large");
  const weight = regexWeight(pattern);
  run.spend(weight + (weight * text.length) / 32);
  const matcher = regex.matcher(text);
  const group = (name: string): string => {
    const index = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : regex.namedGroups()[name];
    return typeof index === "number" && index <= regex.groupCount() ? (matcher.group(index) ?? "") : "";
  };
  for (let [from, previousEnd, count] = [0, -1, 0]; count !== most && from <= text.length; ) {
    const began = performance.now();
    const isFound = matcher.find(from);
    run.spend(1 + (performance.now() - began) * STEPS_PER_MILLISECOND);
    if (!isFound) return;
    const [start, end] = [matcher.start(), matcher.end()];
    if (end > previousEnd) {
      count++;
      yield { start, end, group };
    }
    previousEnd = end;
    from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
}

function replace(pattern: string, text: string, by: (match: Match) => string, run: Execution): string {
  const parts: string[] = [];
  let end = 0;
  for (const match of matches(pattern, text, run)) {
    parts.push(text.slice(end, match.start), by(match));
    end = match.end;
  }
  return joined([...parts, text.slice(end)], "", run);
}

/** `$1`, `$name`, `${name}` and `$$`. */
const expander = (template: string, run: Execution) => (match: Match) => {
  run.spend(template.length / 8);
  return template.replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    const text = name === undefined ? "$" : match.group(name);
    run.spend(text.length / 32);
    return text;
  });
};

function split(pattern: string, text: string, most: bigint, run: Execution): Value {
  const parts: string[] = [];
  let [from, lastStart] = [0, 0];
  for (const { start, end } of matches(pattern, text, run)) {
    if (BigInt(parts.length) === most - 1n) break;
    if (end > 0) parts.push(text.slice(from, start));
    [from, lastStart] = [end, start];
  }
  if (lastStart < text.length || (text === "" && pattern !== "")) parts.push(text.slice(from));
  return stringList(most === 0n ? [] : parts);
}

const findAll = (pattern: string, text: string, most: number, run: Execution): string[] =>
  Array.from(matches(pattern, text, run, most), ({ start, end }) => text.slice(start, end));
const isMatch = func(["string", "string"], (pattern, text, run) => findAll(pattern, text, 1, run).length > 0);

export const functions: Functions = {
  regexMatch: isMatch,
  regexReplaceAll: func(["string", "string", "string"], (pattern, template, text, run) =>
    replace(pattern, text, expander(template, run), run),
  ),
  ...sprig({
    regexMatch: func(["string", "string"], (pattern, text, run) =>
      orElse(() => isMatch.call([pattern, text], run), false),
    ),
    mustRegexMatch: isMatch,
    regexQuoteMeta: ofText((text) => text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")),
    ...withMust({
      regexFind: func(["string", "string"], (pattern, text, run) => findAll(pattern, text, 1, run)[0] ?? ""),
      regexFindAll: func(["string", "string", "int"], (pattern, text, most, run) => {
        const found = findAll(pattern, text, Number(most), run);
        return typed("[]string", found, { isNil: found.length === 0 });
      }),
      regexReplaceAll: func(["string", "string", "string"], (pattern, text, template, run) =>
        replace(pattern, text, expander(template, run), run),
      ),
      regexReplaceAllLiteral: func(["string", "string", "string"], (pattern, text, literal, run) =>
        replace(pattern, text, () => literal, run),
      ),
      regexSplit: func(["string", "string", "int"], split),
    }),
  }),
};
