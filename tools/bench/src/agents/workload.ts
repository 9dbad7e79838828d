import { chmodSync, closeSync, readFileSync, watch } from "node:fs";
import { syscall, watchDescriptor } from "@cgwarden/linux";
import { tempDir, waitFor } from "@cgwarden/vm/host";
import { timeMs } from "../measure.ts";
import type { Agent } from "./agent.ts";

export const BUSYBOX = "/bin/busybox";

export interface JobShape {
  readonly count: number;
  readonly script: string;
  readonly type?: string;
  readonly driver?: string;
  readonly config?: object;
  /** Further fields of the group. */
  readonly group?: object;
  /** And of the task. */
  readonly task?: object;
}

/** Nomad charges its own helpers to a task on v1 and under `exec`, so the small jobs of the guests get room for them. */
const FEW_TASKS = 20;

let jobsMade = 0;

export function jobOf(shape: JobShape): { ID: string } {
  const { count, script, type = "service", driver = "raw_exec", config, group: more } = shape;
  const task = {
    Name: "t",
    Driver: driver,
    Config: { command: BUSYBOX, args: ["sh", "-c", script], ...config },
    Resources: { CPU: 10, MemoryMB: count > FEW_TASKS ? 10 : 128 },
    LogConfig: { MaxFiles: 1, MaxFileSizeMB: 1 },
    ...shape.task,
  };
  const group = { Name: "g", Count: count, EphemeralDisk: { SizeMB: 10 }, Tasks: [task], ...more };
  const job = { ID: `job-${++jobsMade}`, Type: type, TaskGroups: [group] };
  return job;
}

export interface Markers {
  /** Creates a file that holds its pid, then sleeps. */
  readonly script: string;
  /** The files, once there are as many as asked for. */
  readonly appeared: Promise<string[]>;
}

export function expectMarkers(count: number): Markers {
  const folder = tempDir();
  chmodSync(folder, 0o777);
  const seen = new Set<string>();
  const appeared = new Promise<string[]>((resolve, reject) => {
    const watcher = watch(folder, { signal: AbortSignal.timeout(600_000) }, (_event, name) => {
      if (seen.add(`${folder}/${name}`).size < count) return;
      resolve([...seen]);
      watcher.close();
    });
    watcher.on("close", () => reject(new Error(`only ${seen.size} of ${count} tasks started`)));
  });
  return { appeared, script: `echo $$ >${folder}/$$; exec ${BUSYBOX} sleep 100000` };
}

export interface Started {
  readonly job: string;
  readonly startMs: number;
  readonly markers: readonly string[];
}

/** Submits a job, and times it until each task has made its file. Returns once the agent says that they run. */
export async function startTasks(agent: Agent, count: number, task?: object): Promise<Started> {
  const { script, appeared } = expectMarkers(count);
  const Job = jobOf({ count, script, task });
  const startMs = await timeMs(async () => {
    await Promise.race([appeared, agent.call("jobs", "PUT", { Job }).then(() => appeared)]);
  });
  await waitForSummary(agent, Job.ID, ({ Running }) => Running === count);
  return { job: Job.ID, startMs, markers: await appeared };
}

/** Times from the stop request until the first task's process has exited. Returns once the agent is done with all. */
export async function stopTasks(agent: Agent, { job, markers: [marker = ""] }: Started): Promise<number> {
  const pidfd = syscall("pidfd_open", Number(readFileSync(marker, "utf8")), 0);
  const gone = new Promise<void>((resolve) => {
    const release = watchDescriptor(pidfd, () => resolve(release()));
  });
  const stopMs = await timeMs(() => Promise.race([gone, agent.call(`job/${job}`, "DELETE").then(() => gone)]));
  closeSync(pidfd);
  await waitForSummary(agent, job, ({ Running, Starting }) => Running === 0 && Starting === 0);
  return stopMs;
}

export function waitForSummary(
  agent: Agent,
  job: string,
  holds: (counts: Record<string, number>) => boolean,
): Promise<boolean> {
  const reached = async (): Promise<boolean> => holds(JSON.parse(await agent.call(`job/${job}/summary`)).Summary.g);
  return waitFor(reached, { what: `the allocations of ${job}`, timeoutMs: 600_000, intervalMs: 100 });
}
