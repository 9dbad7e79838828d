import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { messageOf } from "../../model/errors.ts";
import type { JavaFacts } from "./java-runtime.ts";

const LIMIT_MS = 60_000;
const RETRY_MS = 30_000;

/** Runs `java -version`, and leaves the answer in the file `note`. */
export async function askVersion(
  { program, stamp, note }: Readonly<Record<"program" | "stamp" | "note", string>>,
  nowMs: number,
  signal?: AbortSignal,
): Promise<JavaFacts> {
  try {
    const options = { signal, timeout: LIMIT_MS, killSignal: "SIGKILL" } as const;
    const { stdout, stderr } = await promisify(execFile)(program, ["-version"], options);
    const facts = { stamp, attributes: parseVersion(stderr + stdout) };
    // Without the note, the next agent only asks again.
    await writeFile(note, JSON.stringify(facts)).catch(() => {});
    return facts;
  } catch (error) {
    return { stamp, problem: messageOf(error).trim().replaceAll("\n", " "), retryAtMs: nowMs + RETRY_MS };
  }
}

/** Warnings, and the options that it picked up, may come first. */
function parseVersion(output: string): Record<string, string> {
  const [, version, runtime = "", vm = ""] = /^\S+ version "([\d._]+).*\n(.*)\n(.*)/m.exec(output) ?? [];
  return version ? { version, runtime: runtime.trim(), vm: vm.trim() } : {};
}
