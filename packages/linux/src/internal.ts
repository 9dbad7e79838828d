// Shared by the cgwarden packages only. Nothing here is covered by the compatibility promise.
export { pinTrimThreshold, trimHeap } from "./heap.ts";
