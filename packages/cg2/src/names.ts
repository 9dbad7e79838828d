import type { DirectoryNames } from "@cgwarden/engine";

export const DEFAULT_PARENT = "nomad.slice";
/** Where this process goes if it was in the parent itself. It is no scope, or it would be taken for a group. */
export const SUPERVISOR = "supervisor";
const NOMAD_TASK = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\./;

/** In Nomad's own parent every scope is a task's, Docker's among them. Elsewhere its name must say so. */
export function directoryNames(parent: string): DirectoryNames {
  const isNomads = parent.endsWith(`/${DEFAULT_PARENT}`);
  return {
    groupSuffix: ".scope",
    folderSuffix: ".slice",
    leaves: [SUPERVISOR],
    canBeFlat: (name) => isNomads || NOMAD_TASK.test(name),
  };
}
