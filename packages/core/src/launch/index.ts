// What the real `launch` and the fake one have in common.
export { checkLaunchOptions } from "./check-options.ts";
export { endOnCue } from "./end-on-cue.ts";
export { LaunchError } from "./errors.ts";
export type * from "./options.ts";
