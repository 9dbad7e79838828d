export * from "@cgwarden/core";
export { type InspectOptions, inspectCgroup } from "./inspect.ts";
export { type MigrateOptions, migrateCgroups, type OpenOptions, openCgroups } from "./open.ts";
export { systemPorts } from "./system-ports.ts";
