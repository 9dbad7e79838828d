import { closeSync, fchownSync } from "node:fs";
import { launch } from "@cgwarden/launcher";
import type { TaskLaunch } from "../../ports/task-host.ts";
import type { Journal, RunRecord } from "./journal.ts";
import { optionsForStart } from "./launch-options.ts";
import { LogPump, type PumpListeners } from "./logs/log-pump.ts";
import { createFifo, type LogPipe, openAnonymousPipe, STREAMS } from "./logs/pipes.ts";
import { readStatus } from "./processes.ts";
import { Run } from "./run.ts";

/** What a run needs of its host. */
export interface RunContext extends PumpListeners {
  readonly journal: Journal | undefined;
  /** Adds to the journal, where a failure must not end a task that is running already. */
  record(facts: RunRecord): void;
  forget(): void;
}

export async function startRun(task: TaskLaunch, context: RunContext): Promise<Run> {
  const { id, logs, cgroup } = task;
  const { journal } = context;
  const options = await optionsForStart(task);
  const pipes: LogPipe[] = [];
  try {
    // Written first, so that a host killed during the start leaves a trace by which to find the task.
    journal?.append(id, { logs, cgroup });
    for (const stream of logs ? STREAMS : []) {
      const pipe = journal ? createFifo(journal.fifoPath(id, stream)) : openAnonymousPipe();
      pipes.push(pipe);
      // Opening /dev/stdout checks the owner of what it leads to.
      if (options.user && process.geteuid?.() === 0) fchownSync(pipe.taskEnd, options.user.uid, options.user.gid);
    }
    const [stdout, stderr] = pipes;
    const stdio = ["ignore", stdout?.taskEnd ?? "ignore", stderr?.taskEnd ?? "ignore"] as const;
    const child = await launch(task.argv, { ...options, stdio, receipt: journal?.receiptFor(id) });

    // It is not reaped before the next turn of the event loop, so procfs has it even if it has ended.
    const identity = { pid: child.pid, startTicks: startTicksOf(child.pid) };
    context.record({ process: identity });
    const pumps = logs
      ? STREAMS.map((stream, index) => new LogPump((pipes[index] as LogPipe).readEnd, logs, stream, context))
      : [];
    for (const pump of pumps) pump.createFile();
    const exited = child.exited.then((exit) => {
      context.record({ exit });
      return exit;
    });
    return new Run({ process: identity, exited, pumps, signal: child.kill, forget: context.forget }, task);
  } catch (error) {
    for (const pipe of pipes) closeSync(pipe.readEnd);
    throw error;
  } finally {
    for (const pipe of pipes) closeSync(pipe.taskEnd);
  }
}

/** Failing to read it, for lack of descriptors say, must not make a started task look as if it had not started. */
function startTicksOf(pid: number): number {
  try {
    return readStatus(pid)?.startTicks ?? 0;
  } catch {
    return 0;
  }
}
