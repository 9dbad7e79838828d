const UNIT_NANOS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1_000n,
  µs: 1_000n,
  μs: 1_000n,
  ms: 1_000_000n,
  s: 1_000_000_000n,
  m: 60_000_000_000n,
  h: 3_600_000_000_000n,
};

/** Nanoseconds in a Go duration such as `"1h30m"` or `"1.5s"`, or `undefined` if it is not one. */
export function parseDuration(text: string): number | undefined {
  const body = text.replace(/^[+-]/, "");
  if (body === "0") return 0;
  if (body === "" || body.length > 100) return undefined;
  const part = /(?=\.?\d)(\d*)(?:\.(\d*))?(ns|[uµμm]s|[smh])/y;
  let total = 0n;
  while (part.lastIndex < body.length) {
    const match = part.exec(body);
    if (!match) return undefined;
    const [, whole = "", fraction = "", unit = ""] = match;
    total += (BigInt(whole + fraction) * (UNIT_NANOS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
  }
  return total < 2n ** 63n ? Number(text.startsWith("-") ? -total : total) : undefined;
}
