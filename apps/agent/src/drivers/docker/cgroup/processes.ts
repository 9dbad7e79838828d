import { readFileSync } from "node:fs";
import { errnoOf } from "@cgwarden/core/util";

/** The lines of `/proc/<pid>/cgroup` that name the container. None if the pid has ended, or is another host's. */
export function containerCgroups(pid: number, container: string): string[] {
  try {
    return readFileSync(`/proc/${pid}/cgroup`, "utf8")
      .split("\n")
      .filter((line) => line.includes(container));
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES", "EPERM"].includes(errnoOf(error) ?? "")) return [];
    throw error;
  }
}

/** Signals a process of the container, which works while its engine is away. False if it is not ours to signal. */
export function signalDirectly(pid: number, container: string, signal: NodeJS.Signals): boolean {
  if (!(pid > 1) || containerCgroups(pid, container).length === 0) return false;
  try {
    return process.kill(pid, signal);
  } catch (error) {
    if (errnoOf(error) === "ESRCH" || errnoOf(error) === "EPERM") return false;
    throw error;
  }
}
