import { closeSync, type FSWatcher, readFileSync, watch } from "node:fs";
import { trySyscall, watchDescriptor } from "@cgwarden/linux";
import { containerCgroups } from "./processes.ts";

/**
 * Podman 4 does not flag an OOM kill, and the count in the container's own cgroup goes with that cgroup. So it is read
 * as soon as it changes, and as the main process ends. The result stops watching, and says whether there was a kill.
 */
export function watchOwnOomKills(pid: number, container: string): () => boolean {
  const lines = containerCgroups(pid, container).map((line) => /^\d+:([^:]*):(.*)/.exec(line) ?? []);
  const v1 = lines.find(([, controllers]) => controllers === "memory")?.[2];
  const v2 = lines.find(([, controllers]) => controllers === "")?.[2];
  if (v1 === undefined && v2 === undefined) return () => false;
  const path = v1 ? `/sys/fs/cgroup/memory${v1}/memory.oom_control` : `/sys/fs/cgroup${v2}/memory.events`;
  let hasKilled = false;
  const read = (): void => {
    hasKilled ||= /^oom_kill [1-9]/m.test(unlessGone(() => readFileSync(path, "utf8")) ?? "");
  };
  const watcher: FSWatcher | undefined = v1 ? undefined : unlessGone(() => watch(path, read).on("error", read));
  const pidfd = trySyscall("pidfd_open", pid, 0);
  const atEnd = (): void => {
    read();
    stopWaiting?.();
  };
  const stopWaiting = pidfd >= 0 ? watchDescriptor(pidfd, atEnd) : undefined;
  return () => {
    atEnd();
    watcher?.close();
    if (pidfd >= 0) closeSync(pidfd);
    return hasKilled;
  };
}

/** The engine removes the cgroup when it likes, and the exit code is reported all the same. */
function unlessGone<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}
