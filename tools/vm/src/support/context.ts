import { existsSync, readFileSync } from "node:fs";
import { type KernelVersion, type Layout, layouts, parseTarget } from "../machine/layouts.ts";

// The kernel's command line, unlike a variable, cannot be inherited or set by accident.
const commandLine = existsSync("/proc/cmdline") ? readFileSync("/proc/cmdline", "utf8") : "";
const name = /\bcgwarden_guest=(\S+)/.exec(commandLine)?.[1];
if (name === undefined) {
  throw new Error('This file changes real cgroups, so it runs only in a guest: use "pnpm test:guest".');
}
const target = parseTarget(name);

export const layout: Layout = target.layout;
export const kernel: KernelVersion = target.kernel;
/** The version of the hierarchy that has the controllers; undefined in the layout `none`. */
export const cgroupVersion: 1 | 2 | undefined = layouts[layout].version;
export const cgroupRoot: string = layouts[layout].root;
/** Counts from 1 in a file with a `// boots:` header. */
export const boot: number = Number(process.env.CGWARDEN_GUEST_BOOT ?? 1);
