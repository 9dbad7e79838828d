import type { Readable } from "node:stream";
import { errnoOf } from "@cgwarden/core/util";
import { launch } from "@cgwarden/launcher";
import { toolFolders } from "./installation.ts";

export interface ProgramOptions {
  readonly env?: Readonly<Record<string, string>>;
  readonly input?: string;
  readonly timeoutMs: number;
  /** Once it aborts, the program has a few more seconds. */
  readonly signal?: AbortSignal | undefined;
}

export interface Outcome {
  readonly isSuccess: boolean;
  /** It was killed for taking too long. */
  readonly isLate: boolean;
  /** Such as `exit status 1`. */
  readonly end: string;
  readonly stdout: string;
  readonly stderr: string;
}

/** A plugin that is killed halfway leaves more to undo than one that may finish. */
const GRACE_MS = 5000;
/** A daemon that the program has started may keep its pipes open. */
const LAST_OUTPUT_MS = 1000;
const MOST_OUTPUT_BYTES = 64 * 2 ** 20;

/** Runs a plugin or a tool to its end. One that is late is killed with its children. It rejects only if it cannot start. */
export async function runProgram(argv: readonly string[], options: ProgramOptions): Promise<Outcome> {
  const { input = "", timeoutMs, signal } = options;
  const env = { ...process.env, PATH: toolFolders().join(":"), ...options.env };
  const child = await launch(argv, { env, cwd: "/", stdio: "pipe" });
  let isLate = false;
  const kill = (): void => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch (error) {
      if (errnoOf(error) !== "ESRCH") throw error;
    }
  };
  const giveUp = (): void => {
    isLate = true;
    kill();
  };
  const timers = [setTimeout(giveUp, timeoutMs)];
  const hurry = (): void => void timers.push(setTimeout(kill, GRACE_MS));
  if (signal?.aborted) hurry();
  signal?.addEventListener("abort", hurry);
  // It need not read its input.
  child.stdin?.on("error", () => {}).end(input);
  const pipes = [child.stdout, child.stderr] as Readable[];
  const outputs = Promise.all(pipes.map((pipe) => readToEnd(pipe, kill)));
  const { code, signal: killedBy } = await child.exited;
  signal?.removeEventListener("abort", hurry);
  for (const timer of timers) clearTimeout(timer);
  const cut = setTimeout(() => pipes.map((pipe) => pipe.destroy()), LAST_OUTPUT_MS);
  const [stdout = "", stderr = ""] = await outputs;
  clearTimeout(cut);
  const end = code === undefined ? `signal ${killedBy}` : `exit status ${code}`;
  return { isSuccess: code === 0, isLate, end, stdout, stderr };
}

function readToEnd(pipe: Readable, onFlood: () => void): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  pipe.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > MOST_OUTPUT_BYTES) onFlood();
    else chunks.push(chunk);
  });
  return new Promise((resolve) => pipe.on("error", () => {}).on("close", () => resolve(`${Buffer.concat(chunks)}`)));
}

/** Short enough for an event. */
export function excerpt(output: string): string {
  return output.slice(0, 2000).replace(/\s+/g, " ").trim().slice(0, 500);
}
