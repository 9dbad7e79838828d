import type { Child, Exit } from "@cgwarden/core/launch";
import { closeDescriptor, trySyscall, watchDescriptor } from "@cgwarden/linux";

const WNOHANG = 1;
const status = new Int32Array(1);
const statusBytes = new Uint8Array(status.buffer);

/** Waits for a child of ours and reaps it. libuv reaps only the children that it started, so it leaves ours alone. */
export function superviseChild(
  pid: number,
  programStatus: () => number | undefined,
): Pick<Child, "pid" | "exited" | "kill" | "unref"> {
  let running = true;
  let settle: (exit: Exit) => void;
  const exited = new Promise<Exit>((resolve) => {
    settle = resolve;
  });
  const reap = (): void => {
    const result = trySyscall("wait4", pid, statusBytes, WNOHANG, 0);
    if (result === 0) return;
    running = false;
    stop();
    const found = programStatus() ?? (result < 0 ? undefined : status[0]);
    settle(found === undefined ? {} : decodeStatus(found));
  };
  let stop = watchExit(pid, reap, true);
  return {
    pid,
    exited,
    kill(signal = "SIGTERM") {
      if (running) process.kill(pid, signal);
    },
    unref() {
      if (!running) return;
      stop();
      stop = watchExit(pid, reap, false);
    },
  };
}

function decodeStatus(status: number): Exit {
  const signal = status & 0x7f;
  return signal === 0 ? { code: (status >> 8) & 0xff } : { signal };
}

function watchExit(pid: number, check: () => void, keepAlive: boolean): () => void {
  const pidfd = trySyscall("pidfd_open", pid, 0);
  if (pidfd < 0) return watchSignal(check, keepAlive);
  const stop = watchDescriptor(pidfd, check, { keepAlive });
  return () => {
    stop();
    closeDescriptor(pidfd);
  };
}

const checks = new Set<() => void>();

function checkAll(): void {
  for (const check of checks) check();
}

/** Before Linux 5.3, or with no descriptor to spare. */
function watchSignal(check: () => void, keepAlive: boolean): () => void {
  if (checks.size === 0) process.on("SIGCHLD", checkAll);
  checks.add(check);
  // The child may have ended before the handler was there.
  const first = setImmediate(check);
  // A signal handler does not keep Node running, and a worker thread gets no signals.
  const timer = setInterval(check, 1000);
  if (!keepAlive) timer.unref();
  return () => {
    clearImmediate(first);
    clearInterval(timer);
    checks.delete(check);
    if (checks.size === 0) process.off("SIGCHLD", checkAll);
  };
}
