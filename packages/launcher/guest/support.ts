import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { cgroupRoot, cgroupVersion } from "@cgwarden/vm/guest";
import { type Exit, type LaunchOptions, launch } from "../src/index.ts";

export const NOBODY = { uid: 65534, gid: 65534 };
let groups = 0;

/** A cgroup made by hand, so that these tests judge the launcher alone. */
export function makeCgroup(): { name: string; file(name: string): string } & NonNullable<LaunchOptions["cgroup"]> {
  const name = `launch-${process.pid}-${++groups}`;
  if (cgroupVersion === 2) {
    const directory = `${cgroupRoot}/${name}`;
    writeFileSync(`${cgroupRoot}/cgroup.subtree_control`, "+memory +pids");
    mkdirSync(directory);
    return { name, membership: { version: 2, directory }, file: (file) => `${directory}/${file}` };
  }
  const directories = ["memory", "pids", "freezer"].map((controller) => `${cgroupRoot}/${controller}/${name}`);
  for (const directory of directories) mkdirSync(directory);
  const file = (file: string): string =>
    `${cgroupRoot}/${file.split(".")[0]?.replace("cgroup", "pids")}/${name}/${file}`;
  return { name, membership: { version: 1, directories }, file };
}

export function read(path: string): string {
  return readFileSync(path, "utf8").trim();
}

/** Runs a busybox script, which needs nothing else in its root, and returns all that it printed. */
export async function shell(script: string, options: LaunchOptions = {}): Promise<{ output: string; exit: Exit }> {
  const child = await launch(["/usr/bin/busybox", "sh", "-c", `exec 2>&1; ${script}`], {
    env: {},
    cwd: "/",
    stdio: ["ignore", "pipe", "ignore"],
    ...options,
  });
  return { output: (await text(child.stdout as NodeJS.ReadableStream)).trim(), exit: await child.exited };
}
