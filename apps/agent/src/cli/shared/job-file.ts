import { decodeSource, LIMITS } from "@cgwarden/hcl";
import { isJson, readLimited } from "@cgwarden/hcl/internal";
import { formatJob, type ParsedJob, parseJob } from "@cgwarden/jobspec";
import { readProblem } from "../../config/read-problem.ts";
import { splitAssignment } from "./options.ts";

export interface JobFileOptions {
  /** Each `name=value`. */
  readonly vars?: readonly string[];
  readonly varFiles?: readonly string[];
}

export interface JobFile {
  /** Pass this very object to `acceptJob`, and its messages have lines. */
  readonly parsed: ParsedJob;
  readonly source: string;
  readonly format: "hcl2" | "json";
}

/** Reads and parses a job file, or standard input for `-`. */
export async function readJobFile(path: string, { vars = [], varFiles = [] }: JobFileOptions = {}): Promise<JobFile> {
  const filename = path === "-" ? "<stdin>" : path;
  const content = path === "-" ? await readStandardInput() : read(path, "job file");
  const parsed = parseJob(content, {
    filename,
    // As in Nomad, file() starts from the working folder, not from the job file.
    baseDir: ".",
    vars: Object.fromEntries(vars.map((text) => splitAssignment(text, "--var"))),
    varFiles: varFiles.map((name) => ({ filename: name, content: read(name, "variable file") })),
    env: process.env,
  });
  const source = decodeSource(content, filename);
  return { parsed, source: source.text, format: isJson(source) ? "json" : "hcl2" };
}

/** `job run --output`. */
export async function printJobOutput(path: string, options?: JobFileOptions): Promise<void> {
  process.stdout.write(`${formatJob((await readJobFile(path, options)).parsed)}\n`);
}

function read(path: string, what: string): Uint8Array {
  try {
    return readLimited(path);
  } catch (cause) {
    throw new Error(`Cannot read the ${what} ${path}: ${readProblem(cause)}.`, { cause });
  }
}

export async function readStandardInput(): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > LIMITS.fileBytes) break;
  }
  return Buffer.concat(chunks);
}
