import { closeSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { trySyscall, watchDescriptor } from "@cgwarden/linux";

/** A pid alone may come to name another process. With its start time it does not, within one boot. */
export interface ProcessIdentity {
  readonly pid: number;
  /** Negative for a process that is known to be gone, as one of an earlier boot is. */
  readonly startTicks: number;
}

export interface ProcessStatus extends ProcessIdentity {
  /** It has ended, and its parent has not reaped it yet. */
  readonly isZombie: boolean;
  /** Each includes the children that it has waited for. */
  readonly userTicks: number;
  readonly systemTicks: number;
}

const POLL_MS = 250;

/** A file of `/proc/<pid>`, or "" once the process is gone. */
export function readProcessFile(pid: number, name: string): string {
  return unlessGone(() => readFileSync(`/proc/${pid}/${name}`, "utf8")) ?? "";
}

export function readStatus(pid: number): ProcessStatus | undefined {
  const text = readProcessFile(pid, "stat");
  if (text === "") return undefined;
  // The name before them may hold spaces and brackets. Numbered as in proc(5).
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  const field = (number: number): number => Number(fields[number - 3]);
  return {
    pid,
    startTicks: field(22),
    // A process whose first thread has ended shows as a zombie while the others run.
    isZombie: (fields[0] === "Z" || fields[0] === "X") && field(20) <= 1,
    userTicks: field(14) + field(16),
    systemTicks: field(15) + field(17),
  };
}

export function isRunning({ pid, startTicks }: ProcessIdentity): boolean {
  const status = readStatus(pid);
  return status?.startTicks === startTicks && !status.isZombie;
}

export function oldestOf(pids: readonly number[]): ProcessIdentity | undefined {
  const [oldest] = pids
    .flatMap((pid) => readStatus(pid) ?? [])
    .filter((status) => !status.isZombie)
    .sort((a, b) => a.startTicks - b.startTicks || a.pid - b.pid);
  return oldest && { pid: oldest.pid, startTicks: oldest.startTicks };
}

export function allPids(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
}

export function childrenOf(pid: number): number[] {
  const threads = unlessGone(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  return threads.flatMap((thread) => readProcessFile(pid, `task/${thread}/children`).match(/\d+/g) ?? []).map(Number);
}

/** Its standard output and error, as `/proc/<pid>/fd` names them. */
export function outputsOf(pid: number): string[] {
  return [1, 2].flatMap((descriptor) => unlessGone(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`)) ?? []);
}

/** The processes that have one of `pipes` among their `outputsOf`. */
export function writersTo(pipes: readonly string[]): number[] {
  return allPids().filter((pid) => outputsOf(pid).some((output) => pipes.includes(output)));
}

export function signalIfPresent(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

/** Resolves when a process that is not our child has ended. Only its parent can learn how. */
export function whenEnded(identity: ProcessIdentity): Promise<void> {
  return new Promise((resolve) => {
    // Opened before the check, so that it is known to refer to the right process.
    const pidfd = trySyscall("pidfd_open", identity.pid, 0);
    let stop: () => void;
    const finish = (): void => {
      stop();
      if (pidfd >= 0) closeSync(pidfd);
      resolve();
    };
    if (pidfd >= 0) stop = watchDescriptor(pidfd, finish);
    else {
      const timer = setInterval(() => isRunning(identity) || finish(), POLL_MS);
      stop = () => clearInterval(timer);
    }
    if (!isRunning(identity)) finish();
  });
}

function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    // The last two are for another user's process.
    if (["ENOENT", "ESRCH", "EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}
