import { readdir } from "node:fs/promises";
import type { Task } from "@cgwarden/jobspec";
import { isMissing, openFile, pathOf, withLocated } from "../allocdir/confined.ts";
import { AccessError } from "../model/access-error.ts";
import { isTerminal } from "../model/allocation.ts";
import { folderName } from "../model/task-names.ts";
import type { RunningAllocation } from "../ports/node-runner.ts";
import { findTask } from "../wire/tasks.ts";
import { statFile } from "./files.ts";
import { FrameWriter, type Output, type StreamRequest } from "./stream.ts";

export interface LogRequest extends StreamRequest {
  readonly task: string;
  /** `stdout` or `stderr`. */
  readonly type: string;
  /** Stop following once the task is dead. Nomad's CLI expects a followed stream never to end. */
  readonly untilDead?: boolean;
  /** Start this many lines before the end, in place of `origin` and `offset`. */
  readonly lines?: number | undefined;
}

const LOG_FOLDER = "alloc/logs";
const NEWLINE = 0x0a;

/** Sends a task's output across its rotated files. A bad request is rejected before anything is written. */
export async function sendLogs(running: RunningAllocation, request: LogRequest, output: Output): Promise<void> {
  const log = new RotatedLog(running.directory, checkedTask(running, request), request.type);
  const writer = new FrameWriter(output, request.plain);
  const isOver = (): boolean =>
    isTerminal(running.state.ClientStatus) || running.state.TaskStates[request.task]?.State === "dead";
  let { index, offset } = await (request.lines === undefined ? log.seek(request) : log.seekLines(request.lines));
  // Without this bound, a task that writes faster than the reader reads would keep the reply open for ever.
  const last = request.follow ? Number.POSITIVE_INFINITY : ((await log.indexes())?.at(-1) ?? -1);

  while (writer.wanted && index <= last) {
    // Both are asked before the read: a file is whole once it has a successor, or once its task is dead.
    const ending = !request.follow || (request.untilDead && isOver());
    const indexes = await log.indexes();
    const next = indexes?.find((other) => other > index);
    offset = await log.copy(writer, index, offset);
    if (next !== undefined) [index, offset] = [next, 0];
    else if (ending || (indexes === undefined && isOver())) return;
    else await writer.idle();
  }
}

function checkedTask(running: RunningAllocation, request: LogRequest): Task {
  if (request.type !== "stdout" && request.type !== "stderr") {
    throw new AccessError(400, 'The log type must be "stdout" or "stderr"');
  }
  const task = findTask(running.allocation, request.task);
  if (task.LogConfig.Disabled) throw new AccessError(404, `Task "${task.Name}" has its logs disabled`);
  return task;
}

class RotatedLog {
  readonly #root: string;
  readonly #prefix: string;

  constructor(root: string, task: Task, type: string) {
    this.#root = root;
    this.#prefix = `${folderName(task.Name)}.${type}.`;
  }

  /** Oldest first; `undefined` before the folder is made and after it is collected. */
  async indexes(): Promise<number[] | undefined> {
    const names = await unlessMissing(withLocated(this.#root, LOG_FOLDER, (folder) => readdir(pathOf(folder))));
    return names
      ?.filter((name) => name.startsWith(this.#prefix))
      .map((name) => name.slice(this.#prefix.length))
      .filter((suffix) => /^(0|[1-9]\d{0,14})$/.test(suffix))
      .map(Number)
      .sort((one, other) => one - other);
  }

  async seek({ origin, offset }: StreamRequest): Promise<{ index: number; offset: number }> {
    const indexes = (await this.indexes()) ?? [];
    // Nomad reads this as "the newest file", which is what its `logs -f` shows.
    if (origin === "end" && offset === 0) return { index: indexes.at(-1) ?? 0, offset: 0 };
    let place = { index: 0, offset: 0 };
    let left = offset;
    for (const index of origin === "end" ? indexes.reverse() : indexes) {
      const size = (await unlessMissing(statFile(this.#root, this.#path(index))))?.Size ?? 0;
      const taken = Math.min(size, left);
      place = { index, offset: origin === "end" ? size - taken : taken };
      left -= taken;
      if (left === 0) break;
    }
    return place;
  }

  async seekLines(lines: number): Promise<{ index: number; offset: number }> {
    const buffer = Buffer.allocUnsafe(64 * 1024);
    let place = { index: 0, offset: 0 };
    let left = lines;
    let isLastByte = true;
    for (const index of ((await this.indexes()) ?? []).reverse()) {
      const file = await unlessMissing(openFile(this.#root, this.#path(index)));
      if (!file) break;
      try {
        for (let end = (await file.stat()).size; end > 0; end -= buffer.length) {
          if (lines === 0) return { index, offset: end };
          const start = Math.max(0, end - buffer.length);
          const { bytesRead } = await file.read(buffer, 0, end - start, start);
          // A newline at the very end closes the last line; it does not open another.
          for (let at = bytesRead - (isLastByte ? 2 : 1); at >= 0; at--) {
            if (buffer[at] === NEWLINE && --left === 0) return { index, offset: start + at + 1 };
          }
          isLastByte = false;
        }
      } finally {
        await file.close();
      }
      place = { index, offset: 0 };
    }
    return place;
  }

  /** A file that rotation has removed is passed over, and one that was truncated is read from its start. */
  async copy(writer: FrameWriter, index: number, offset: number): Promise<number> {
    const file = await unlessMissing(openFile(this.#root, this.#path(index)));
    try {
      if (!file) return offset;
      const isTruncated = (await file.stat()).size < offset;
      return await writer.copy(file, this.#path(index), isTruncated ? 0 : offset);
    } finally {
      await file?.close();
    }
  }

  #path(index: number): string {
    return `${LOG_FOLDER}/${this.#prefix}${index}`;
  }
}

async function unlessMissing<T>(attempt: Promise<T>): Promise<T | undefined> {
  try {
    return await attempt;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
