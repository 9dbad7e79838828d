export { createVirtualClock, type VirtualClock, type VirtualClockOptions } from "./clock.ts";
export { createFakeKernel } from "./kernel.ts";
export { createFakeLaunch, type FakeProgram, type FakeRun } from "./launch.ts";
export type * from "./types.ts";
