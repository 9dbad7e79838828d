import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { JobError } from "../src/index.ts";

export const JOBS_DIR = fileURLToPath(new URL("jobs", import.meta.url));
export const JOB_FILES = readdirSync(JOBS_DIR).filter((name) => name.endsWith(".hcl"));

export function sample(name: string): string {
  return readFileSync(`${JOBS_DIR}/${name}`, "utf8");
}

export interface Parts {
  readonly top?: string;
  readonly job?: string;
  readonly group?: string;
  readonly task?: string;
  readonly config?: string;
  readonly name?: string;
  readonly driver?: string;
}

/** A valid job with some parts added. In a part, `;` stands for a line break. */
export function jobWith({
  top = "",
  job = "",
  group = "",
  task = "",
  config = "",
  name = "t",
  driver = "raw_exec",
}: Parts): string {
  const inner = `driver = "${driver}";config {;command = "/bin/true";${config};};${task}`;
  return `job "j" {;group "g" {;task "${name}" {;${inner};};${group};};${job};};${top}`.replaceAll(";", "\n");
}

/** Each problem that `work` throws, as `the line itself: message`. */
export function problems(work: () => unknown): string[] {
  try {
    work();
    return [];
  } catch (error) {
    if (!(error instanceof JobError)) throw error;
    return error.diagnostics.map(({ message, position }) => `${position?.lineText.trim() ?? "nowhere"}: ${message}`);
  }
}

/** Without nulls, empty text, and empty lists and maps. */
export function pruned(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value === "" || value === null ? undefined : value;
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => pruned(item) ?? null) : undefined;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, pruned(item)])
    .filter(([, item]) => item !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
