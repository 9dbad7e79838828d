export * from "@cgwarden/core";
export { type MigrateOptions, migrateCgroups, type OpenOptions, openCgroups } from "./open.ts";
export { systemPorts } from "./system-ports.ts";
