import type { Readable, Writable } from "node:stream";
import { launch } from "@cgwarden/launcher";
import type { ExecRequest, ExecSession, TaskLaunch } from "../../ports/task-host.ts";
import { optionsForExec } from "./launch-options.ts";
import { signalIfPresent } from "./processes.ts";

const FIRST_SIZE = { rows: 24, columns: 80 };

/** Runs a command beside a task's main process, which is `pid`. */
export async function startExecSession(task: TaskLaunch, pid: number, request: ExecRequest): Promise<ExecSession> {
  const options = await optionsForExec({ ...task, cgroup: request.cgroup ?? task.cgroup }, pid);
  const env = request.tty ? { TERM: "xterm", ...options.env } : options.env;
  const child = await launch(request.argv, { ...options, env, stdio: request.tty ? FIRST_SIZE : "pipe" });
  const stdin = child.terminal ?? (child.stdin as Writable);
  const stdout = child.terminal ?? (child.stdout as Readable);
  // A command need not read its input.
  stdin.on("error", () => {});
  let running = true;
  void child.exited.then(() => {
    running = false;
    child.stdin?.destroy();
  });
  return {
    stdin,
    stdout,
    ...(child.stderr && { stderr: child.stderr }),
    exited: child.exited,
    resize: (rows, columns) => child.terminal?.resize({ rows, columns }),
    kill() {
      if (running) signalIfPresent(-child.pid, "SIGKILL");
      for (const stream of [stdin, stdout, child.stderr]) stream?.destroy();
    },
  };
}
