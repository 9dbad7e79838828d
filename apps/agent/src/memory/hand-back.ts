import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { trimHeap } from "@cgwarden/linux/internal";

type Collect = (options: { type: "major"; execution: "sync"; flavor: "last-resort" }) => void;

/** V8 and malloc each keep what a burst of work made them take, for as long as the host has memory to spare. */
export function handBackMemory(): void {
  setFlagsFromString("--expose-gc");
  const collect: Collect = runInNewContext("gc");
  collect({ type: "major", execution: "sync", flavor: "last-resort" });
  trimHeap();
}
