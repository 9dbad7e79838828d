import { finished } from "node:stream/promises";
import { interpolate } from "@cgwarden/jobspec";
import type { ServiceCheck } from "@cgwarden/jobspec/internal";
import { messageOf } from "../../../model/errors.ts";
import type { TaskScope } from "../../../ports/hook.ts";
import type { ExecSession } from "../../../ports/task-host.ts";
import { Excerpt, failure, type Outcome, type Probe } from "./probe.ts";

/** Runs the command in the task, as `alloc exec` would. Exit status 0 passes, and 1 is a warning. */
export function scriptProbe(check: ServiceCheck, task: TaskScope): Probe {
  return (finish) => {
    let session: ExecSession | undefined;
    let isOver = false;
    async function run(): Promise<Outcome> {
      // A group's check has had only the group's variables filled in.
      const resolve = task.variables({}, "task");
      const argv = [check.Command, ...(check.Args ?? [])].map((word) => interpolate(word, resolve));
      session = await task.exec({ argv, tty: false });
      if (isOver) session.kill();
      session.stdin.on("error", () => {}).end();
      const output = new Excerpt();
      const streams = [session.stdout, session.stderr ?? []].flat();
      const [{ code, signal }] = await Promise.all([
        session.exited,
        ...streams.map((stream) => finished(stream.on("data", output.add)).catch(() => {})),
      ]);
      session = undefined;
      if (code === 0) return { status: "success", output: output.text };
      const end = code === undefined ? `was killed by signal ${signal}` : `exited with ${code}`;
      return { status: code === 1 ? "warning" : "failure", output: output.text || `${argv[0]} ${end}` };
    }
    run().then(finish, (error: unknown) => finish(failure(messageOf(error))));
    return () => {
      isOver = true;
      session?.kill();
      return undefined;
    };
  };
}
