import { constants } from "node:fs";
import { type FileHandle, open, readlink } from "node:fs/promises";
import { errnoOf } from "@cgwarden/core/util";
import { AccessError } from "../model/access-error.ts";
import { MIB } from "../model/units.ts";

/** Names a file without opening it, so a FIFO cannot block and a device is not touched. Node has no constant for it. */
const O_PATH = 0o10000000;
const MAX_SYMLINKS = 40;
const MAX_DEPTH = 128;
const MAX_READ_MIB = 16;
const PRIVATE_FOLDERS: ReadonlySet<string> = new Set(["secrets", "private"]);

/** A path that means this very file, whatever has been renamed since. */
export function pathOf(handle: FileHandle): string {
  return `/proc/self/fd/${handle.fd}`;
}

/**
 * Finds `path` under an allocation's folder, which its tasks can rearrange at any moment. Each step starts from the
 * descriptor of the one before, and the kernel follows no symlink, so nothing can be swapped in after it was checked.
 * The only secrets in reach are those in the task folder `own`.
 */
export async function locate(root: string, path: string, own?: string): Promise<FileHandle> {
  if (path.includes("\0")) throw new AccessError(400, "A path cannot hold a NUL character");
  const trail: { name: string; handle: FileHandle }[] = [];
  const backTo = (depth: number): Promise<unknown> => Promise.all(trail.splice(depth).map((at) => at.handle.close()));
  try {
    let here = await open(root, O_PATH | constants.O_DIRECTORY);
    trail.push({ name: "", handle: here });
    const ahead = namesOf(path);
    let symlinks = 0;
    for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
      if (name === "..") {
        if (trail.length === 1) throw escapes(path);
        await backTo(trail.length - 1);
      } else {
        if (trail.length === 2 && trail[1]?.name !== "alloc" && trail[1]?.name !== own && PRIVATE_FOLDERS.has(name)) {
          throw new AccessError(403, `Reading a task's ${name} folder is prohibited: ${path}`);
        }
        if (trail.length > MAX_DEPTH) throw new AccessError(400, `The path is over ${MAX_DEPTH} folders deep: ${path}`);
        const entry = `${pathOf(here)}/${name}`;
        const handle = await open(entry, O_PATH | constants.O_NOFOLLOW);
        trail.push({ name, handle });
        if ((await handle.stat()).isSymbolicLink()) {
          if (++symlinks > MAX_SYMLINKS) throw new AccessError(400, `Too many levels of symbolic links: ${path}`);
          const target = await readlink(entry);
          const absolute = target.startsWith("/");
          if (absolute && !`${target}/`.startsWith(`${root}/`)) throw escapes(path);
          ahead.unshift(...namesOf(absolute ? target.slice(root.length) : target));
          await backTo(absolute ? 1 : trail.length - 1);
        }
      }
      here = trail.at(-1)?.handle ?? here;
    }
    trail.pop();
    return here;
  } catch (error) {
    throw explain(error, path);
  } finally {
    await backTo(0);
  }
}

/** Lends `use` the located file. */
export async function withLocated<T>(
  root: string,
  path: string,
  use: (found: FileHandle) => Promise<T>,
  own?: string,
): Promise<T> {
  const found = await locate(root, path, own);
  try {
    return await use(found);
  } catch (error) {
    throw explain(error, path);
  } finally {
    await found.close();
  }
}

/** Opens a regular file for reading, and nothing else. */
export function openFile(root: string, path: string, own?: string): Promise<FileHandle> {
  return withLocated(
    root,
    path,
    async (found) => {
      const status = await found.stat();
      if (status.isDirectory()) throw new AccessError(400, `${path || "/"} is a directory`);
      if (!status.isFile()) throw new AccessError(400, `${path} is not a regular file`);
      // Without O_NONBLOCK, a task's lease on the file would hold the open for 45 s.
      return open(pathOf(found), constants.O_RDONLY | constants.O_NONBLOCK);
    },
    own,
  );
}

/** The whole of a file, or `undefined` if there is none. */
export async function readSmallFile(root: string, path: string, own?: string): Promise<Buffer | undefined> {
  let file: FileHandle | undefined;
  try {
    file = await openFile(root, path, own);
    const { size } = await file.stat();
    if (size > MAX_READ_MIB * MIB) throw new AccessError(400, `${path} is larger than ${MAX_READ_MIB} MiB`);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(size), 0, size, 0);
    return buffer.subarray(0, bytesRead);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  } finally {
    await file?.close();
  }
}

export function isMissing(error: unknown): boolean {
  return error instanceof AccessError && error.status === 404;
}

function namesOf(path: string): string[] {
  return path.split("/").filter((name) => name !== "" && name !== ".");
}

function escapes(path: string): AccessError {
  return new AccessError(403, `Path escapes the alloc directory: ${path}`);
}

function explain(error: unknown, path: string): unknown {
  switch (errnoOf(error)) {
    case "ENOENT":
      return new AccessError(404, `${path}: no such file or directory`);
    case "ENOTDIR":
      return new AccessError(400, `${path}: not a directory`);
    case "ENAMETOOLONG":
      return new AccessError(400, `${path}: file name too long`);
    case "EACCES":
      return new AccessError(403, `${path}: the agent's user may not read it`);
    case "EINVAL":
    case "EAGAIN":
      return new AccessError(409, `${path} is being changed by its task; try again`);
    default:
      return error;
  }
}
