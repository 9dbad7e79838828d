import { emitKeypressEvents, type Key } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../model/errors.ts";
import type { TaskReport } from "../../../wire/task-report.ts";
import { CommandFailure } from "../../shared/failure.ts";
import { ApiClient, unlessAbsent } from "../api-client.ts";
import { printJson } from "../print.ts";
import type { ConnectionOptions } from "../settings.ts";
import { type Row, sortTasks } from "./columns.ts";
import { FRAME_ROWS, renderPlain, renderScreen } from "./render.ts";
import { SORT_KEYS, type SortKey } from "./sort-keys.ts";

export interface TopOptions extends ConnectionOptions {
  readonly sort: SortKey;
  /** Seconds. */
  readonly interval: number;
  readonly cgroup?: string;
  readonly once?: boolean;
  readonly json?: boolean;
}

/** The alternate screen, with no cursor and no wrapping. */
const SCREEN = { enter: "\x1b[?1049h\x1b[?25l\x1b[?7l", leave: "\x1b[?7h\x1b[?25h\x1b[?1049l" } as const;

function readerOfTasks(job: string | undefined, options: TopOptions): () => Promise<Row[]> {
  const api = new ApiClient(options);
  return async () => {
    const tasks = await unlessAbsent(api.get<TaskReport[]>("cgwarden/tasks"));
    if (!tasks) throw new CommandFailure("top needs the address of a cgwarden agent, and this is not one.");
    return tasks
      .filter((task) => task.state !== "dead" && task.job.startsWith(job ?? ""))
      .filter((task) => [task.namespace, "*"].includes(options.namespace || "*"));
  };
}

export async function showTop(job: string | undefined, options: TopOptions): Promise<void> {
  const { cgroup } = options;
  if (cgroup !== undefined && job !== undefined) throw new CommandFailure("top takes a job or --cgroup, not both.");
  const read =
    cgroup === undefined ? readerOfTasks(job, options) : await (await import("./cgroups.ts")).readerOfCgroups(cgroup);
  const tasks = await read();
  if (options.json) return printJson(sortTasks(tasks, options.sort));
  if (options.once || !process.stdout.isTTY || !process.stdin.isTTY || process.env.TERM === "dumb") {
    return void process.stdout.write(renderPlain(tasks, options.sort));
  }
  const screen = new Screen(tasks, options.sort);
  for (;;) {
    await sleep(options.interval * 1000);
    // An agent that restarts is back in a moment, so the table stays up.
    await read().then(
      (latest) => screen.update(latest),
      (error) => screen.complain(messageOf(error)),
    );
  }
}

/** Holds the terminal until the process ends. */
class Screen {
  #tasks: readonly Row[];
  #sortKey: SortKey;
  #reversed = false;
  #skipped = 0;
  #problem: string | undefined;

  constructor(tasks: readonly Row[], sortKey: SortKey) {
    this.#tasks = tasks;
    this.#sortKey = sortKey;
    process.on("exit", () => process.stdout.write(SCREEN.leave));
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());
    emitKeypressEvents(process.stdin);
    process.stdin.setRawMode(true).on("keypress", (_, key: Key) => this.#press(key));
    process.stdout.on("resize", () => this.#draw()).write(SCREEN.enter);
    this.#draw();
  }

  update(tasks: readonly Row[]): void {
    this.#tasks = tasks;
    this.#problem = undefined;
    this.#draw();
  }

  complain(problem: string): void {
    this.#problem = problem.split("\n")[0];
    this.#draw();
  }

  #press({ name = "", ctrl }: Key): void {
    if (name === "q" || name === "escape" || (ctrl && (name === "c" || name === "d"))) process.exit();
    const page = process.stdout.rows - FRAME_ROWS;
    const all = this.#tasks.length;
    const moves: Record<string, number> = { down: 1, up: -1, pagedown: page, pageup: -page, end: all, home: -all };
    this.#skipped += moves[name] ?? 0;
    if (name === "r") this.#reversed = !this.#reversed;
    this.#sortKey = SORT_KEYS.find((key) => key[0] === name) ?? this.#sortKey;
    this.#draw();
  }

  #draw(): void {
    const [columns, rows] = [process.stdout.columns || 80, process.stdout.rows || 24];
    this.#skipped = Math.max(0, Math.min(this.#skipped, this.#tasks.length - (rows - FRAME_ROWS)));
    const view = { columns, rows, sortKey: this.#sortKey, reversed: this.#reversed, skipped: this.#skipped };
    const lines = renderScreen(this.#tasks, { ...view, problem: this.#problem });
    process.stdout.write(`\x1b[H${lines.map((line) => `\x1b[2K${line}`).join("\r\n")}`);
  }
}
