import type { Pressure, Stall } from "@cgwarden/core";

const LINE = "avg10=(\\S+) avg60=(\\S+) avg300=(\\S+) total=(\\d+)";
const FILE = new RegExp(`^some ${LINE}(?:\\nfull ${LINE})?`);

function stallAt(match: RegExpExecArray, first: number): Stall {
  return {
    avg10: Number(match[first]),
    avg60: Number(match[first + 1]),
    avg300: Number(match[first + 2]),
    totalMicros: Number(match[first + 3]),
  };
}

export function parsePressure(text: string | undefined): Pressure | undefined {
  const match = text === undefined ? null : FILE.exec(text);
  if (!match) return undefined;
  // Before Linux 5.13, cpu.pressure has no "full" line.
  return match[5] === undefined ? { some: stallAt(match, 1) } : { some: stallAt(match, 1), full: stallAt(match, 5) };
}
