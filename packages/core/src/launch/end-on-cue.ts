import type { Clock } from "../ports.ts";
import type { Child, LaunchOptions } from "./options.ts";

/** Honours `signal` and `timeout` for a child that has started. */
export function endOnCue(child: Pick<Child, "kill" | "exited">, options: LaunchOptions, clock: Clock): void {
  const { signal, timeout, namespaces, init, killSignal } = options;
  if (!signal && !timeout) return;
  const end = (): void => child.kill(killSignal ?? (namespaces?.includes("pid") && !init ? "SIGKILL" : "SIGTERM"));
  const cancel = timeout ? clock.after(timeout, end) : undefined;
  if (signal?.aborted) end();
  signal?.addEventListener("abort", end);
  void child.exited.then(() => {
    cancel?.();
    signal?.removeEventListener("abort", end);
  });
}
