export type * from "./backend.ts";
export { sleep, systemClock } from "./clock.ts";
export type * from "./limits.ts";
export type * from "./ports.ts";
export type * from "./stats.ts";
