import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { FileInfo } from "../../access/files.ts";
import { formatBytes } from "../../model/units.ts";
import { ApiClient } from "./api-client.ts";
import { type AllocationChoice, chooseTask, findAllocation, findJobToChange, jobAddress } from "./find.ts";
import { followStop } from "./monitor.ts";
import { localTime, printJson, printTable, say, shortId } from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";

export interface TaskOptions extends ConnectionOptions, AllocationChoice {}

export interface LogOptions extends TaskOptions {
  readonly stdout?: boolean;
  readonly stderr?: boolean;
  readonly follow?: boolean;
  readonly tail?: boolean;
  readonly lines?: number;
}

const TAIL_LINES = 10;
/** Nomad itself does not count lines, so it gets a guess in bytes. */
const BYTES_PER_LINE = 120;

export async function showLogs(name: string, options: LogOptions): Promise<void> {
  const api = new ApiClient(options);
  const allocation = await findAllocation(api, name, options);
  const lines = options.lines ?? (options.tail ? TAIL_LINES : undefined);
  const parameters = {
    task: chooseTask(allocation, options.task),
    plain: true,
    follow: options.follow,
    until_dead: true,
    ...(lines !== undefined && { lines, origin: "end", offset: lines * BYTES_PER_LINE }),
  };
  const named = (["stdout", "stderr"] as const).filter((type) => options[type]);
  const types = named.length > 0 ? named : options.follow ? (["stdout", "stderr"] as const) : (["stdout"] as const);
  await Promise.all(
    types.map(async (type) => {
      const log = await api.open("GET", `client/fs/logs/${allocation.ID}`, { ...parameters, type });
      await copy(api, log, types.length > 1 ? process[type] : process.stdout);
    }),
  );
}

export async function showFiles(name: string, path: string, options: TaskOptions & { json?: boolean }): Promise<void> {
  const api = new ApiClient(options);
  const { ID } = await findAllocation(api, name, options);
  if (!(await api.get<FileInfo>(`client/fs/stat/${ID}`, { path })).IsDir) {
    return copy(api, await api.open("GET", `client/fs/cat/${ID}`, { path }), process.stdout);
  }
  const files = await api.get<FileInfo[]>(`client/fs/ls/${ID}`, { path });
  if (options.json) return printJson(files);
  const rows = files.map((file) => [
    file.FileMode,
    formatBytes(file.Size),
    localTime(file.ModTime),
    `${file.Name}${file.IsDir ? "/" : ""}`,
  ]);
  printTable(["Mode", "Size", "Modified", "Name"], rows, "No files");
}

export async function signalAllocation(name: string, options: TaskOptions & { signal: string }): Promise<void> {
  const api = new ApiClient(options);
  const { ID } = await findAllocation(api, name, options, findJobToChange);
  await api.write("PUT", `client/allocation/${ID}/signal`, {}, { Task: options.task, Signal: options.signal });
  say(`Sent ${options.signal} to ${describe(ID, options)}.`);
}

export async function restartAllocation(name: string, options: TaskOptions & { allTasks?: boolean }): Promise<void> {
  const api = new ApiClient(options);
  const { ID } = await findAllocation(api, name, options, findJobToChange);
  await api.write("PUT", `client/allocation/${ID}/restart`, {}, { TaskName: options.task, AllTasks: options.allTasks });
  say(`Restarting ${describe(ID, options)}.`);
}

export async function stopAllocation(
  name: string,
  options: TaskOptions & { detach?: boolean; shutdownDelay: boolean },
): Promise<void> {
  const api = new ApiClient(options);
  const { ID, JobID, Namespace } = await findAllocation(api, name, options, findJobToChange);
  const job = jobAddress(JobID, Namespace);
  const parameters = { ...job.scope, no_shutdown_delay: !options.shutdownDelay };
  const { EvalID } = await api.write<{ EvalID: string }>("PUT", `allocation/${ID}/stop`, parameters);
  if (options.detach) return say(`Allocation ${shortId(ID)} is stopping. Evaluation ID: ${EvalID}`);
  await followStop(api, job, EvalID, (allocation) => allocation.ID === ID);
  say(`Allocation ${shortId(ID)} is stopped.`);
}

function describe(id: string, { task }: TaskOptions): string {
  return `${task ? `task "${task}" of ` : ""}allocation ${shortId(id)}`;
}

async function copy(api: ApiClient, from: IncomingMessage, to: NodeJS.WriteStream): Promise<void> {
  try {
    for await (const chunk of from) if (!to.write(chunk)) await once(to, "drain");
  } catch (error) {
    throw api.unreachable(error);
  }
}
