import type { Pressure, Stall } from "@cgwarden/core";
import { decimalAt } from "@cgwarden/engine";

/** Reads `avg10=1.50 avg60=0.20 avg300=0.00 total=77`. The kernel always prints two decimals. */
function stallAt(text: string, start: number): Stall {
  let at = start;
  const next = (): number => {
    at = text.indexOf("=", at) + 1;
    return decimalAt(text, at);
  };
  const percent = (): number => (next() * 100 + decimalAt(text, text.indexOf(".", at) + 1)) / 100;
  return { avg10: percent(), avg60: percent(), avg300: percent(), totalMicros: next() };
}

export function parsePressure(text: string | undefined): Pressure | undefined {
  if (!text?.startsWith("some ")) return undefined;
  const some = stallAt(text, 0);
  // Before Linux 5.13, cpu.pressure has no "full" line.
  const full = text.indexOf("\nfull ");
  return full < 0 ? { some } : { some, full: stallAt(text, full) };
}
