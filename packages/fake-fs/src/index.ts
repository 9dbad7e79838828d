export { createVirtualClock, type VirtualClock, type VirtualClockOptions } from "./clock.ts";
export { createFakeKernel } from "./kernel.ts";
export type * from "./types.ts";
