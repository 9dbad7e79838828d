import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { bpf } from "@cgwarden/linux";

export const port = { call: bpf, openDirectory: (path) => openSync(path, "r"), close: closeSync };

let made = 0;
export function makeCgroup(root) {
  const directory = `${root}/bpf-${process.pid}-${made++}`;
  mkdirSync(directory);
  return directory;
}

/** Runs `action` with this process in the cgroup. */
export function inside(root, directory, action) {
  writeFileSync(`${directory}/cgroup.procs`, "0");
  try {
    return action();
  } finally {
    writeFileSync(`${root}/cgroup.procs`, "0");
  }
}

export function permitted(action) {
  try {
    action();
    return true;
  } catch (error) {
    if (error.code !== "EPERM") throw error;
    return false;
  }
}
