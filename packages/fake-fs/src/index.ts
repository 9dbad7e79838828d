export { createVirtualClock, type VirtualClock, type VirtualClockOptions } from "./clock.ts";
export type * from "./types.ts";
export { createFakeKernel } from "./kernel.ts";
