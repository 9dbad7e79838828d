import { KernelError } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { type Cgroupfs, kernelError } from "./cgroupfs.ts";

/** Sends SIGKILL to all that is in or below `directories`. Freeze them first, so that no pid is reused meanwhile. */
export function killProcesses(fs: Cgroupfs, directories: readonly string[]): void {
  for (const pid of fs.processes(directories)) {
    try {
      fs.ports.processes.signal(pid, "SIGKILL");
    } catch (error) {
      if (errnoOf(error) !== "ESRCH") throw kernelError(`kill pid ${pid} of`, directories[0] as string, error);
    }
  }
}

export function freezeTimeout(fs: Cgroupfs, directory: string): KernelError {
  const processes = fs.describeProcesses(fs.processes([directory]));
  const hint = `one of ${processes} is stuck in the kernel; the group was thawed again`;
  return new KernelError({ operation: "freeze", path: directory, code: "ETIMEDOUT", hint });
}
