import { type Clock, sleep } from "@cgwarden/core";
import { messageOf } from "../../../model/errors.ts";
import { type Engine, EngineAway, EngineRefusal } from "../engine/engine.ts";
import { inspect } from "../runs/inspect.ts";
import { framedEntries, terminalEntries } from "./entries.ts";
import type { LogCopy } from "./log-copy.ts";
import { tailLogFile } from "./podman-file.ts";

export interface Following {
  readonly engine: Engine;
  readonly container: string;
  readonly hasTerminal: boolean;
  readonly clock: Clock;
  /** Aborts once the container has ended. */
  readonly ended: AbortSignal;
  readonly closed: AbortSignal;
  notify(message: string): void;
}

const RETRY_MS = 1000;
/** The container is gone, or its log driver cannot be read. */
const FINAL_STATUSES = [404, 501];

/** Copies the log until the container has ended and all of it is copied, however often the engine goes away. */
export async function followLog(copy: LogCopy, following: Following): Promise<void> {
  const { clock, ended, closed, notify } = following;
  let reported: string | undefined;
  while (!closed.aborted) {
    // An engine may end a followed log short of its last lines, so the rest is asked for once more.
    const isLast = ended.aborted;
    try {
      const path = await podmanLogPath(following);
      if (path && (await tailLogFile(path, copy, following))) break;
      await readLog(copy, following, isLast);
      if (isLast) break;
    } catch (error) {
      if (error instanceof EngineRefusal) {
        if (error.status !== 404 && error.message !== reported) notify(error.message);
        reported = messageOf(error);
        if (isLast || FINAL_STATUSES.includes(error.status)) break;
      } else if (!(error instanceof EngineAway || ended.aborted || closed.aborted)) throw error;
    }
    await sleep(clock, RETRY_MS, isLast ? closed : ended);
  }
}

async function podmanLogPath({ engine, container }: Following): Promise<string | undefined> {
  const found = (await engine.dialect()).isPodman ? await inspect(engine, container) : undefined;
  return /-file$/.test(found?.HostConfig?.LogConfig?.Type ?? "") ? found?.LogPath : undefined;
}

async function readLog(
  copy: LogCopy,
  { engine, container, hasTerminal, ended }: Following,
  isLast: boolean,
): Promise<void> {
  const { isPodman } = await engine.dialect();
  // Podman's own route frames a terminal's output too.
  const path = `${isPodman ? "/libpod" : ""}/containers/${container}/logs`;
  const entries = hasTerminal && !isPodman ? terminalEntries() : framedEntries();
  const query = {
    stdout: "true",
    stderr: "true",
    timestamps: "true",
    follow: `${!isLast}`,
    since: copy.rewind() || undefined,
  };
  const call = {
    what: "read the container's log",
    query,
    timeoutMs: Number.POSITIVE_INFINITY,
    signal: isLast ? undefined : ended,
  };
  await engine.stream("GET", path, call, async (reply) => {
    for await (const chunk of reply) {
      copy.add(entries.push(chunk));
      await copy.backlog;
    }
    if (isLast) copy.add(entries.end());
  });
}
