import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const LOOK_EVERY_MS = 50;

/** Waits for the plugins that a killed agent had started for an allocation, as they would add to what we undo. */
export async function outlastStrays(allocationId: string, timeoutMs: number): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  const isStray = (pid: string): boolean => environmentOf(pid).includes(`CNI_CONTAINERID=${allocationId}`);
  const findAll = (): string[] => readdirSync("/proc").filter((name) => /^\d+$/.test(name) && isStray(name));
  for (let strays = findAll(); strays.length > 0; strays = findAll()) {
    if (performance.now() > deadline) {
      for (const pid of strays) kill(Number(pid));
      return;
    }
    while (strays.some(isStray) && performance.now() <= deadline) await sleep(LOOK_EVERY_MS);
  }
}

/** Empty for one that has ended, or that is not ours to see. */
function environmentOf(pid: string): string[] {
  try {
    return readFileSync(`/proc/${pid}/environ`, "latin1").split("\0");
  } catch {
    return [];
  }
}

/** A plugin leads the group that its children are in. */
function kill(pid: number): void {
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // It leads no group, or has ended.
  }
}
