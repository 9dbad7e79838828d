import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { pinTrimThreshold, trimHeap } from "@cgwarden/linux/internal";

type Collect = (options: { type: "major"; execution: "sync"; flavor: "last-resort" }) => void;

/** Call once, early. On a host with much memory, one burst would grow V8's young generation to over 100 MB. */
export function keepHeapsSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  pinTrimThreshold();
}

/** V8 and malloc each keep what a burst of work made them take, for as long as the host has memory to spare. */
export function handBackMemory(): void {
  setFlagsFromString("--expose-gc");
  const collect: Collect = runInNewContext("gc");
  collect({ type: "major", execution: "sync", flavor: "last-resort" });
  trimHeap();
}
