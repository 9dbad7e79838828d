import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { errnoOf } from "@cgwarden/core/util";
import { messageOf, UserError } from "../model/errors.ts";

// The agent, often root, writes where tasks can plant symbolic links, so nothing here follows one.

export interface Owner {
  readonly uid: number;
  readonly gid: number;
}

export interface FilePlace {
  /** A trusted folder. */
  readonly base: string;
  /** Below `base`; those that are missing are made, for `owner`. */
  readonly folders: string;
  readonly name: string;
  readonly owner?: Owner;
}

export function openFolder(path: string): number {
  return openSync(path, constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW);
}

/** Returns a descriptor for the folder. One that exists keeps its mode and owner. */
export function makeFolder(path: string, mode: number, owner?: Owner): number {
  try {
    mkdirSync(path, 0o700);
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return openFolder(path);
    throw error;
  }
  const descriptor = openFolder(path);
  try {
    if (owner) fchownSync(descriptor, owner.uid, owner.gid);
    fchmodSync(descriptor, mode);
    return descriptor;
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}

/** Writes beside the file and renames, so that a link of that name is replaced and never written through. */
export function replaceFile(place: FilePlace, content: string | Uint8Array, mode: number, owner: Owner): void {
  let folder = openFolder(place.base);
  const within = (name: string): string => `/proc/self/fd/${folder}/${name}`;
  const draft = `.${randomUUID()}`;
  try {
    for (const name of place.folders.split("/")) {
      const child = makeFolder(within(name), 0o755, place.owner);
      closeSync(folder);
      folder = child;
    }
    writeNew(within(draft), content, mode, owner);
    renameSync(within(draft), within(place.name));
  } catch (error) {
    rmSync(within(draft), { force: true });
    const code = errnoOf(error);
    const cause = code === "ENOTDIR" || code === "ELOOP" ? "a folder on the way is a symbolic link or a file" : code;
    const path = join(place.base, place.folders, place.name);
    throw new UserError(`cannot write ${path}: ${cause ?? messageOf(error)}`, { cause: error });
  } finally {
    closeSync(folder);
  }
}

/** Makes an empty folder or file at `path` below the trusted folder `base`, unless one is there. */
export function makeMountPoint(base: string, path: string, isFolder: boolean): void {
  const names = path.split("/").filter(Boolean);
  let folder = openFolder(base);
  try {
    for (const name of isFolder ? names : names.slice(0, -1)) {
      const child = makeFolder(`/proc/self/fd/${folder}/${name}`, 0o755);
      closeSync(folder);
      folder = child;
    }
    const flags = constants.O_RDONLY | constants.O_CREAT | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    if (!isFolder) closeSync(openSync(`/proc/self/fd/${folder}/${names.at(-1)}`, flags, 0o644));
  } catch (error) {
    const code = errnoOf(error);
    const cause = code === "ENOTDIR" || code === "ELOOP" ? "a symbolic link or a file is in the way" : code;
    throw new UserError(`cannot make the mount point ${join(base, path)}: ${cause ?? messageOf(error)}`, {
      cause: error,
    });
  } finally {
    closeSync(folder);
  }
}

function writeNew(path: string, content: string | Uint8Array, mode: number, owner: Owner): void {
  const file = openSync(path, "wx", 0o600);
  try {
    writeFileSync(file, content);
    fchownSync(file, owner.uid, owner.gid);
    fchmodSync(file, mode);
  } finally {
    closeSync(file);
  }
}
