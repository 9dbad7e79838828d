export type {
  Bind,
  Child,
  Exit,
  Launch,
  LaunchOptions,
  Namespace,
  Rlimit,
  RlimitName,
  Root,
  Seccomp,
  Stdio,
  Terminal,
  TerminalSize,
  UserIds,
} from "@cgwarden/core/launch";
export { LaunchError } from "@cgwarden/core/launch";
export { launch } from "./launch.ts";
export { lookupUser, type User } from "./user.ts";
