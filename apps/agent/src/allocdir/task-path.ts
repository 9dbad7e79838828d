import { join, relative, resolve } from "node:path";
import { UserError } from "../model/errors.ts";
import { folderName } from "../model/task-names.ts";
import type { TaskScope } from "../ports/hook.ts";

/**
 * Where a path of a job file lies in the allocation's folder. As in Nomad, it is relative to the task's folder, also
 * when absolute but outside the allocation's. `noun` is for the error, such as `template destination`.
 */
export function confine(written: string, { directory, task, folder }: TaskScope, noun: string): string {
  const isHostPath = written.startsWith(`${directory}/`);
  const onHost = isHostPath ? resolve(written) : join(directory, folderName(task.Name), written);
  const path = relative(directory, onHost);
  if (path === "" || path === ".." || path.startsWith("../")) {
    throw new UserError(`${noun} ${JSON.stringify(written)} escapes the allocation's folder`);
  }
  // In a root of its own, a task's `alloc` is the shared folder.
  const own = `${folderName(task.Name)}/`;
  return folder.isolated && !folder.anyUser && `${path}/`.startsWith(`${own}alloc/`) ? path.slice(own.length) : path;
}
