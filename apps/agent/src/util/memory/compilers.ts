import { setFlagsFromString } from "node:v8";
import type { Clock } from "@cgwarden/core";

/** The middle tier has most of the top one's speed for half of its memory. Before Node 24 it may be off, and stays so. */
const TIER = Number.parseInt(process.versions.node, 10) >= 24 ? "maglev" : "opt";
/** At V8's own count, a busy agent goes on compiling for hours, until most of its code is held twice. */
const CALLS_BEFORE_OPTIMISING = 20_000;
const LOOK_EVERY_MS = 1000;
const QUIET_SHARE_OF_A_CORE = 0.05;
const LONGEST_QUIET_BURST_MS = 1000;

const UNREFERENCED: Pick<Clock, "after"> = {
  after(delayMs, callback) {
    const timer = setTimeout(callback, delayMs).unref();
    return () => clearTimeout(timer);
  },
};

/** V8's optimising compilers take 10 MB once they have run, and gain a quiet agent nothing. They wait for a busy one. */
export function deferOptimising(): void {
  for (const tier of ["opt", TIER]) setFlagsFromString(`--no-${tier}`);
  if (TIER === "maglev") setFlagsFromString(`--invocation-count-for-maglev=${CALLS_BEFORE_OPTIMISING}`);
  whenBusy(() => process.cpuUsage().user / 1000, UNREFERENCED, startOptimising);
}

export function startOptimising(): void {
  setFlagsFromString(`--${TIER}`);
}

/** Calls `onBusy` once, when the work above a quiet share of a core has come to more than a short burst. */
export function whenBusy(cpuMs: () => number, clock: Pick<Clock, "after">, onBusy: () => void): void {
  let [lastMs, excessMs] = [cpuMs(), 0];
  function look(): void {
    const nowMs = cpuMs();
    excessMs = Math.max(0, excessMs + nowMs - lastMs - LOOK_EVERY_MS * QUIET_SHARE_OF_A_CORE);
    lastMs = nowMs;
    if (excessMs > LONGEST_QUIET_BURST_MS) onBusy();
    else clock.after(LOOK_EVERY_MS, look);
  }
  clock.after(LOOK_EVERY_MS, look);
}
