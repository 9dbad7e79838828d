export { createVirtualClock, type VirtualClock, type VirtualClockOptions } from "./clock.ts";
export type * from "./types.ts";
