import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { trimHeap } from "@cgwarden/linux/internal";

type Collect = (options: { type: "major"; execution: "sync"; flavor: "regular" | "last-resort" }) => void;

let collect: Collect | undefined;

/** V8 and malloc each keep what a burst of work made them take, for as long as the host has memory to spare. */
export function handBackMemory(): void {
  collectAndTrim("last-resort");
}

/** For steady work, whose garbage V8 would let pile up. It keeps the compiled code, which that work needs again. */
export function collectGarbage(): void {
  collectAndTrim("regular");
}

function collectAndTrim(flavor: Parameters<Collect>[0]["flavor"]): void {
  setFlagsFromString("--expose-gc");
  collect ??= runInNewContext("gc") as Collect;
  collect({ type: "major", execution: "sync", flavor });
  trimHeap();
}
