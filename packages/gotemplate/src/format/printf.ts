import { type Execution, typeName, type Value } from "../values.ts";
import type { Spec } from "./spec.ts";
import { Printer } from "./value.ts";

const MAX_WIDTH = 1_000_000;

/** `fmt.Sprintf`, with its words for every misuse. */
export function sprintf(format: string, args: readonly Value[], run: Execution): string {
  const printer = new Printer(run);
  let [at, next] = [0, 0];
  let [isReordered, isIndexGood, followsIndex] = [false, true, false];

  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const text = pattern.exec(format)?.[0];
    at += text?.length ?? 0;
    return text;
  }

  /** An explicit index, such as `[2]`. */
  function index(): void {
    const text = take(/\[(?:(?=..)[^\]]*\])?/sy);
    followsIndex = text !== undefined && /^\[\d{1,7}\]$/.test(text);
    if (text === undefined) return;
    run.spend(text === "[" ? format.length / 32 : 0);
    isReordered = true;
    const wanted = Number(text.slice(1, -1)) - 1;
    if (followsIndex && wanted >= 0 && wanted < args.length) next = wanted;
    else isIndexGood = false;
  }

  function written(): number | undefined {
    const digits = take(/\d+/y);
    if (digits === undefined || Number(digits.slice(0, -1)) <= MAX_WIDTH) return digits ? Number(digits) : undefined;
    at = format.length;
    return undefined;
  }

  /** The argument of a `*`. */
  function starred(least: number, complaint: string): number | undefined {
    const value = next < args.length ? args[next++] : undefined;
    followsIndex = false;
    if (typeof value === "bigint" && value >= least && value <= MAX_WIDTH) return Number(value);
    printer.write(complaint);
    return undefined;
  }

  function directive(): Spec | undefined {
    let flags = take(/[-+# 0]*/y) ?? "";
    index();
    const width = take(/\*/y) ? starred(-MAX_WIDTH, "%!(BADWIDTH)") : written();
    if (width !== undefined && followsIndex) isIndexGood = false;
    if (width !== undefined && width < 0) flags += "-";
    let precision: number | undefined;
    if (take(/\.(?=.)/sy)) {
      if (followsIndex) isIndexGood = false;
      index();
      precision = take(/\*/y) ? starred(0, "%!(BADPREC)") : (written() ?? 0);
    }
    if (!followsIndex) index();
    const verb = take(/./suy);
    if (verb === undefined) return undefined;
    const has = (flag: string): boolean => flags.includes(flag);
    const spec = { verb, width: width && Math.abs(width), precision, minus: has("-"), space: has(" "), zero: has("0") };
    return verb === "v"
      ? { ...spec, namesFields: has("+"), isGoSyntax: has("#") }
      : { ...spec, plus: has("+"), sharp: has("#") };
  }

  for (printer.write(take(/[^%]*/y) ?? ""); take(/%/y); printer.write(take(/[^%]*/y) ?? "")) {
    isIndexGood = true;
    const spec = directive();
    if (!spec) printer.write("%!(NOVERB)");
    else if (spec.verb === "%") printer.write("%");
    else if (!isIndexGood) printer.write(`%!${spec.verb}(BADINDEX)`);
    else if (next >= args.length) printer.write(`%!${spec.verb}(MISSING)`);
    else printer.value(args[next++], spec);
  }
  if (isReordered || next >= args.length) return printer.text;
  for (const [position, extra] of args.slice(next).entries()) {
    printer.write(`${position === 0 ? "%!(EXTRA " : ", "}${extra == null ? "" : `${typeName(extra)}=`}`);
    printer.value(extra, { verb: "v" });
  }
  return `${printer.text})`;
}
