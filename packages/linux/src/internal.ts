// Shared by the cgwarden packages only. Nothing here is covered by the compatibility promise.
export { trimHeap } from "./heap.ts";
