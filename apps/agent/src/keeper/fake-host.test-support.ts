import { constants } from "node:os";
import type { FakeKernel, FakeProcess } from "@cgwarden/fake-fs";
import type { TaskHost, TaskLaunch, TaskProcess } from "../ports/task-host.ts";

export interface FakeRun {
  readonly launch: TaskLaunch;
  readonly process: FakeProcess;
}

export type FakeTaskHost = TaskHost & { readonly runs: readonly FakeRun[]; forgetAll(): void };

/**
 * A keeper whose tasks are processes of the fake kernel. The command says what one does: `exit CODE [AFTER_MS]`,
 * `stubborn` (ignores signals), `missing` (cannot start); any other runs until it is signalled.
 */
export function createFakeTaskHost(kernel: FakeKernel): FakeTaskHost {
  const runs: FakeRun[] = [];
  const known = new Map<string, { process: FakeProcess; handle: TaskProcess }>();

  function keep(id: string, process: FakeProcess, isParent: boolean): TaskProcess {
    const handle: TaskProcess = {
      pid: process.pid,
      exited: process.exited.then(({ code, signal }) => {
        if (!isParent) return {};
        return signal ? { signal: constants.signals[signal] } : { code };
      }),
      signal: async (signal) => void (process.alive && process.kill(signal)),
      killTree: () => handle.signal("SIGKILL").then(() => process.exited.then(() => undefined)),
      stats: async () => ({}),
      exec: () => Promise.reject(new Error("the fake keeper runs no commands")),
      flushLogs: async () => {},
      acknowledge: async () => void known.delete(id),
    };
    known.set(id, { process, handle });
    return handle;
  }

  return {
    runs,
    forgetAll: () => known.clear(),
    async start(launch) {
      const earlier = known.get(launch.id);
      if (earlier) return earlier.handle;
      const [command, code, afterMs] = launch.argv;
      if (command === "missing") throw new Error('cannot run "missing": not found');
      const ignoredSignals = command === "stubborn" ? (["SIGINT", "SIGTERM"] as const) : [];
      const process = kernel.spawn({ cgroup: launch.cgroup, command, ignoredSignals });
      runs.push({ launch, process });
      if (command === "exit")
        kernel.clock.after(Number(afterMs ?? 0), () => process.alive && process.exit(Number(code)));
      return keep(launch.id, process, true);
    },
    async recover({ id }, cgroupPids) {
      const orphan = kernel.process(Math.min(...cgroupPids));
      return known.get(id)?.handle ?? (orphan && keep(id, orphan, false));
    },
    async retain(ids) {
      for (const [id, { process }] of known) if (!ids.has(id) && !process.alive) known.delete(id);
    },
    mountSecrets: async () => {},
    unmountSecrets: async () => {},
    onNotice: () => () => {},
    close: async () => {},
  };
}
