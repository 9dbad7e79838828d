import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { signalNamed } from "../../model/signals.ts";
import type { RunSpec } from "../../ports/driver.ts";
import type { TaskProcess } from "../../ports/task-host.ts";
import { MONITOR_SOCKET } from "./qemu-command.ts";

const MONITOR_WAIT_MS = 2000;

/** For `graceful_shutdown`: the task's kill signal presses the machine's power button instead. */
export function withPowerButton(process: TaskProcess, run: RunSpec): TaskProcess {
  const killSignal = signalNamed(run.placed.task.KillSignal || "SIGINT");
  const signal: TaskProcess["signal"] = (name) =>
    name === killSignal && name !== "SIGKILL"
      ? powerDown(join(run.taskDirectory, MONITOR_SOCKET)).catch(() => process.signal(name))
      : process.signal(name);
  return new Proxy(process, {
    get(target, key: keyof TaskProcess) {
      const value = key === "signal" ? signal : target[key];
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}

async function powerDown(path: string): Promise<void> {
  const socket = connect({ path, signal: AbortSignal.timeout(MONITOR_WAIT_MS) });
  await once(socket.end("system_powerdown\n").resume(), "close");
}
