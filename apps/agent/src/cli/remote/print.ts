import { formatDuration } from "../../model/units.ts";
import type { AllocationStub } from "../../wire/allocation.ts";
import { formatTable, paint, printable } from "../shared/terminal.ts";

export interface ViewOptions {
  readonly json?: boolean;
  readonly verbose?: boolean;
}

export type Row = readonly (string | number)[];

export function say(line: string): void {
  process.stdout.write(`${printable(line)}\n`);
}

export function warn(warnings: string = ""): void {
  for (const line of warnings.split("\n").filter(Boolean)) process.stderr.write(`Warning: ${printable(line)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

export function printHeading(heading: string): void {
  process.stdout.write(`\n${paint("bold", printable(heading))}\n`);
}

export function printTable(header: Row, rows: readonly Row[], whenEmpty: string = "None"): void {
  process.stdout.write(
    rows.length === 0 ? `${whenEmpty}\n` : formatTable([header, ...rows].map((row) => row.map(String))),
  );
}

/** A fact with no value is left out. */
export function printFacts(facts: readonly (readonly [string, string | number | null | undefined])[]): void {
  const known = facts.filter(([, value]) => value !== undefined && value !== null && value !== "");
  process.stdout.write(formatTable(known.map(([name, value]) => [name, `= ${value}`])));
}

export function printAllocations(allocations: readonly AllocationStub[], view: ViewOptions): void {
  const rows = allocations.map((one) => [
    shortId(one.ID, view),
    one.Name,
    one.JobVersion,
    one.DesiredStatus,
    one.ClientStatus,
    ago(one.CreateTime),
  ]);
  printTable(["ID", "Name", "Version", "Desired", "Status", "Created"], rows, "No allocations");
}

export function shortId(id: string, { verbose }: ViewOptions = {}): string {
  return verbose ? id : id.slice(0, 8);
}

export function ago(nanoseconds: number): string {
  return `${formatDuration(Math.max(0, Math.round((Date.now() - nanoseconds / 1e6) / 1000)) * 1000)} ago`;
}

/** Local time, from Unix nanoseconds or RFC 3339. Go's zero time gives nothing. */
export function localTime(time: number | string | Date | null): string {
  const date = new Date(typeof time === "number" ? time / 1e6 : (time ?? 0));
  if (date.getTime() <= 0) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}
