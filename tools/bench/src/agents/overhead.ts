import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** A process or thread may end between the listing and the reading. */
function orGone<T>(read: () => T, gone: T): T {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return gone;
    throw error;
  }
}

const read = (path: string): string => orGone(() => readFileSync(path, "utf8"), "");
const list = (path: string): string[] => orGone(() => readdirSync(path), []).map((name) => `${path}/${name}`);
const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** An agent and all its descendants but the tasks, which are busybox. */
function overheadOf(pid: number): number[] {
  if (read(`/proc/${pid}/comm`) === "busybox\n") return [];
  const children = list(`/proc/${pid}/task`).flatMap((thread) => read(`${thread}/children`).split(" ").filter(Boolean));
  return [pid, ...children.map(Number).flatMap(overheadOf)];
}

export function pssMegabytes(agent: number): number {
  const kibibytes = (pid: number): number => Number(/^Pss:\s+(\d+)/m.exec(read(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0);
  return (sum(overheadOf(agent).map(kibibytes)) * 1024) / 1e6;
}

export function descriptorCount(agent: number): number {
  return sum(overheadOf(agent).map((pid) => list(`/proc/${pid}/fd`).length));
}

/** Of one core, over `windowMs`, from the scheduler's nanoseconds. */
export async function cpuPercent(agent: number, windowMs: number): Promise<number> {
  const sample = (): Map<string, number> => {
    const threads = overheadOf(agent).flatMap((pid) => list(`/proc/${pid}/task`));
    return new Map(threads.map((thread) => [thread, Number(read(`${thread}/schedstat`).split(" ")[0])]));
  };
  const [startMs, before] = [performance.now(), sample()];
  await sleep(windowMs);
  const spent = [...sample()].map(([thread, nanoseconds]) => Math.max(0, nanoseconds - (before.get(thread) ?? 0)));
  return sum(spent) / 1e4 / (performance.now() - startMs);
}
