// Shared by the cgwarden packages only. Nothing here is covered by the compatibility promise.
export { makeDirectory, removeDirectory } from "./control-files.ts";
export { pinTrimThreshold, trimHeap } from "./heap.ts";
