import type { DirectoryNames } from "@cgwarden/engine";

/** Every Nomad begins the name of a task's cgroup with an id, and so does the agent. */
export const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const TASK = new RegExp(`^${UUID}`);

export const DEFAULT_PARENT = "nomad";

/** `isAdopted` says whether the group has a marker. */
export function directoryNames(isAdopted: (name: string) => boolean): DirectoryNames {
  return { groupSuffix: "", folderSuffix: "", leaves: [], canBeFlat: (name) => TASK.test(name) || isAdopted(name) };
}
