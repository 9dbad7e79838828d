import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { atExit, scratchFolder } from "../cleanup.ts";
import { runGuest } from "../machine/accelerator.ts";
import { decodeLine, encodeEvent, type GuestEvent } from "../machine/events.ts";
import type { Share } from "../machine/initrd.ts";
import { type Target, targetName } from "../machine/layouts.ts";
import { shellQuote } from "../programs.ts";
import type { TestFile } from "./discover.ts";
import type { Batch } from "./plan.ts";
import { FileRun, type Tally } from "./tally.ts";

export interface RunContext {
  readonly tally: Tally;
  readonly shares: readonly Share[];
  readonly env: Readonly<Record<string, string>>;
  /** Node's arguments for running one file. */
  nodeArgs(file: TestFile): string[];
}

/** How long a guest may take to boot, or to notice that a file has run out of time. */
const graceSeconds = 120;

export async function runBatch({ target, files }: Batch, context: RunContext): Promise<void> {
  using disks = scratchFolder();
  for (let boot = 1; boot <= (files[0]?.header.boots ?? 1); boot++) {
    const waiting = [...files];
    // A guest that hangs costs the file that it was running; the others get a new one.
    while (waiting.length > 0) await runInOneGuest(target, waiting, boot, disks.path, context);
  }
}

/** Takes each file off `waiting` as it starts. */
async function runInOneGuest(
  target: Target,
  waiting: TestFile[],
  boot: number,
  disksDir: string,
  context: RunContext,
): Promise<void> {
  const { tally } = context;
  const where = targetName(target);
  const total = waiting.length;
  const power = new AbortController();
  let watchdog = setTimeout(() => power.abort(), graceSeconds * 1000);
  let current: FileRun | undefined;

  const onEvent = (event: GuestEvent): void => {
    const next = event.type === "file-start" ? waiting.shift() : undefined;
    if (next !== undefined) {
      current = new FileRun(tally, where, next.header.boots > 1 ? `${next.name}, boot ${boot}` : next.name);
      clearTimeout(watchdog);
      watchdog = setTimeout(() => power.abort(), (next.header.timeoutSeconds + graceSeconds) * 1000);
    } else if (event.type === "file-exit") {
      current?.exited(event.status);
      current = undefined;
    } else if (current !== undefined) current.accept(event);
    else if (event.type === "output") tally.say(where, event.line);
  };

  const result = await runGuest({
    ...waiting[0]?.header.hardware,
    target,
    script: batchScript(waiting, context),
    shares: context.shares,
    env: { ...context.env, CGWARDEN_GUEST_BOOT: `${boot}`, NODE_COMPILE_CACHE: "/.guest/compile-cache" },
    disksDir,
    signal: power.signal,
    onEvent,
  }).finally(() => clearTimeout(watchdog));

  const fate = power.signal.aborted ? "hung" : "died";
  current?.fail(`the guest ${fate}`, result.console);
  if (waiting.length < total) return;
  for (const file of waiting.splice(0)) {
    new FileRun(tally, where, file.name).fail(`the guest ${fate} while booting`, result.console);
  }
}

function batchScript(files: readonly TestFile[], context: RunContext): string {
  const steps = files.map((file) =>
    [
      `printf %s ${shellQuote(encodeEvent({ type: "file-start" }))}`,
      `cd ${shellQuote(dirname(file.path))}`,
      `timeout -k 10 ${file.header.timeoutSeconds} node ${context.nodeArgs(file).map(shellQuote).join(" ")}`,
      `printf '\\036{"type":"file-exit","status":%d}\\n' $?`,
    ].join("\n"),
  );
  return [". /.guest/tidy.sh", files.length > 1 ? "note_clean_state" : "", steps.join("\ntidy\n")].join("\n");
}

/** Runs a file on this machine, in a process group that ends with it. */
export async function runOnHost(file: TestFile, context: RunContext): Promise<void> {
  const run = new FileRun(context.tally, "host", file.name);
  const child = spawn(process.execPath, context.nodeArgs(file), {
    cwd: dirname(file.path),
    env: { ...process.env, ...context.env },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  const killGroup = (): void => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  };
  using _ = atExit(killGroup);
  const limit = AbortSignal.timeout(file.header.timeoutSeconds * 1000);
  limit.addEventListener("abort", killGroup);
  child.on("exit", () => {
    limit.removeEventListener("abort", killGroup);
    killGroup();
  });
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => {
      for (const event of decodeLine(line)) run.accept(event);
    });
  }
  const [status] = (await once(child, "close")) as [number | null];
  run.exited(limit.aborted ? 124 : (status ?? 137));
}
