export { LaunchError } from "./errors.ts";
export { launch } from "./launch.ts";
export type * from "./options.ts";
export { lookupUser, type User } from "./user.ts";
