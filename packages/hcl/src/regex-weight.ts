const TOKEN = /\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\[pP]?.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]?|\{\d+(?:,\d*)?\}|./gs;
/** Building a Unicode class, and folding the case of a wide range, each cost about as much as this many plain items. */
const UNICODE_CLASS = 100;
const WIDE_FOLDED_RANGE = 1000;

/** What it costs to compile a pattern, and to match one character, known beforehand: its items with repeats written out. */
export function regexWeight(pattern: string): number {
  const outer: number[] = [];
  let [weight, last] = [0, 0];
  for (const [token] of pattern.matchAll(TOKEN)) {
    if (token === "(") {
      outer.push(weight);
      [weight, last] = [0, 0];
    } else if (token === ")") {
      last = weight + 2;
      weight = (outer.pop() ?? 0) + last;
    } else if (/^\{\d/.test(token)) {
      const [least = 0, most = least] = (token.match(/\d+/g) ?? []).map((digits) => Math.min(Number(digits), 1001));
      const repeated = Math.min(last * Math.max(least, most, 1), 2 ** 32) + Math.max(0, most - least);
      [weight, last] = [weight - last + repeated, repeated];
    } else {
      last = token.startsWith("\\Q") ? token.length : /^[*+?]$/.test(token) ? last + 1 : 1;
      weight += token.startsWith("\\Q") ? last : 1;
    }
  }
  const count = (kind: RegExp): number => pattern.match(kind)?.length ?? 0;
  const wideRanges = /\(\?[a-zA-Z-]*i/.test(pattern) ? count(/-(?:\\x\{|[\u0500-\uffff])/g) : 0;
  return (
    outer.reduce((sum, each) => sum + each, weight) + UNICODE_CLASS * count(/\\[pP]/g) + WIDE_FOLDED_RANGE * wideRanges
  );
}
