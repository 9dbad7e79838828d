import { setFlagsFromString } from "node:v8";
import { pinTrimThreshold } from "@cgwarden/linux/internal";
import { deferOptimising } from "./compilers.ts";

/** Call before the agent's code loads, which is work enough to grow V8's young generation and wake its compilers. */
export function staySmall(): void {
  // On a host with much memory, one burst would grow the young generation to over 100 MB.
  setFlagsFromString("--semi-space-growth-factor=1");
  // One so small is collected sooner than threads are woken to help.
  setFlagsFromString("--no-parallel-scavenge");
  deferOptimising();
  pinTrimThreshold();
}
