import { type ChildProcess, spawn } from "node:child_process";
import { waitFor } from "./wait-for.ts";

export interface RunOptions {
  readonly cwd?: string;
  /** Added to this process's environment. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly input?: string;
  readonly uid?: number;
  readonly gid?: number;
  /** SIGKILL after this long. */
  readonly timeoutMs?: number;
}

export interface Finished {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Both streams, in the order in which they arrived. */
  readonly output: string;
}

export interface Running {
  readonly child: ChildProcess;
  readonly pid: number;
  readonly exited: Promise<Finished>;
  /** Both streams so far. */
  output(): string;
  waitForOutput(pattern: RegExp, timeoutMs?: number): Promise<RegExpExecArray>;
  /** Signals the process and waits for its end. */
  stop(signal?: NodeJS.Signals): Promise<Finished>;
}

/** How long after an exit to wait for pipes that a surviving grandchild holds open. */
const drainMs = 1000;

/** Starts a program with no shell. A `.js` or `.mjs` file is run by this Node. */
export function start(argv: readonly string[], options: RunOptions = {}): Running {
  const [program = "", ...args] = /\.[cm]?js$/.test(argv[0] ?? "") ? [process.execPath, ...argv] : argv;
  const { input, timeoutMs, env, ...rest } = options;
  const child = spawn(program, args, { ...rest, env: { ...process.env, ...env }, timeout: timeoutMs, killSignal: 9 });
  const text = { stdout: "", stderr: "", output: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (chunk: string) => {
      text[name] += chunk;
      text.output += chunk;
    });
  }
  // A program may exit without reading its input.
  child.stdin.on("error", () => {}).end(input);
  const exited = new Promise<Finished>((resolve, reject) => {
    child.on("error", reject);
    child.on("exit", (code, signal) => {
      const finish = (): void => resolve({ code, signal, ...text });
      const timer = setTimeout(() => setImmediate(finish), drainMs);
      child.on("close", () => {
        clearTimeout(timer);
        finish();
      });
    });
  });
  return {
    child,
    pid: child.pid ?? Number.NaN,
    exited,
    output: () => text.output,
    waitForOutput: (pattern, timeoutMs) =>
      waitFor(() => pattern.exec(text.output), { timeoutMs }).catch(() => {
        throw new Error(`${argv.join(" ")} never printed ${pattern}, only:\n${text.output}`);
      }),
    stop: (signal = "SIGTERM") => {
      child.kill(signal);
      return exited;
    },
  };
}

/** Runs a program to its end, whatever its status. */
export function run(argv: readonly string[], options: RunOptions = {}): Promise<Finished> {
  return start(argv, { timeoutMs: 180_000, ...options }).exited;
}

/** Runs shell commands that must succeed, and returns what they printed, trimmed. */
export async function sh(script: string, options: RunOptions = {}): Promise<string> {
  const result = await run(["sh", "-ec", script], options);
  if (result.code !== 0) throw new Error(`${script}\nended with ${result.code ?? result.signal}:\n${result.output}`);
  return result.stdout.trim();
}
