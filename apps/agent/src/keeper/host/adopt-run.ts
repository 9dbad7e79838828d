import { existsSync, readFileSync } from "node:fs";
import type { Membership } from "@cgwarden/core";
import type { TaskExit } from "../../ports/task-host.ts";
import type { Journal, RunRecord } from "./journal.ts";
import { LogPump } from "./logs/log-pump.ts";
import { reopenFifo, STREAMS } from "./logs/pipes.ts";
import { isRunning, oldestOf, type ProcessIdentity, signalIfPresent, whenEnded, writersTo } from "./processes.ts";
import { Run } from "./run.ts";
import type { RunContext } from "./start-run.ts";

/** Takes over a run that another host started. Its output resumes at the next byte; its exit code cannot be learnt. */
export function adoptRun(id: string, process: ProcessIdentity, { logs, exit }: RunRecord, context: RunContext): Run {
  const pumps = STREAMS.flatMap((stream) => {
    const pipe = logs && context.journal && reopenFifo(context.journal.fifoPath(id, stream));
    return logs && pipe !== undefined ? [new LogPump(pipe, logs, stream, context)] : [];
  });
  const exited = exit ? Promise.resolve(exit) : whenEnded(process).then((): TaskExit => ({}));
  return new Run({
    process,
    exited,
    pumps,
    signal(signal) {
      if (isRunning(process)) signalIfPresent(process.pid, signal);
    },
    forget: context.forget,
  });
}

/** Stands for a process that ended unseen. Every real pid is below this one, the kernel's PID_MAX_LIMIT. */
const ENDED_UNSEEN: ProcessIdentity = { pid: 2 ** 22, startTicks: -1 };

/** The main process of a run whose host died before writing its pid down, or nothing if the program never ran. */
export function findUnrecorded(id: string, { cgroup }: RunRecord, journal: Journal): ProcessIdentity | undefined {
  const pids = cgroup ? membersOf(cgroup) : writersTo(STREAMS.map((stream) => journal.fifoPath(id, stream)));
  // In this order, a process that starts and ends meanwhile is seen by one of the two.
  return oldestOf(pids) ?? (journal.hasReceipt(id) ? ENDED_UNSEEN : undefined);
}

function membersOf(cgroup: Membership): number[] {
  // On v1 one of the folders may be the cpuset that all sharing tasks are in, so only those in every one count.
  const lists = (cgroup.version === 2 ? [cgroup.directory] : cgroup.directories).map((directory) => {
    const path = `${directory}/cgroup.procs`;
    return existsSync(path) ? (readFileSync(path, "utf8").match(/\d+/g) ?? []).map(Number) : [];
  });
  return (lists[0] ?? []).filter((pid) => lists.every((list) => list.includes(pid)));
}
