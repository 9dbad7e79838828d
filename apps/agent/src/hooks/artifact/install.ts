import { closeSync, constants, type Stats } from "node:fs";
import * as fs from "node:fs/promises";
import { join } from "node:path";
import { errnoOf } from "@cgwarden/core/util";
import { makeFolder, type Owner, openFolder } from "../../allocdir/no-follow.ts";
import { removeTree } from "../../allocdir/remove-tree.ts";
import { messageOf, PassingError } from "../../model/errors.ts";

// Tasks can rearrange the destination at any moment, so each step starts from a descriptor and follows no link.

export interface Destination {
  /** A trusted folder. */
  readonly base: string;
  /** Below `base`; those that are missing are made. */
  readonly folders: string;
  /** The agent's user by default. */
  readonly owner: Owner | undefined;
  /** A name in the destination that only this task's artifacts use. */
  readonly draft: string;
}

const PERMISSIONS = 0o1777;

/** Moves what is in `tree` to the destination's filesystem, and only then, by renaming, among the files there. */
export async function install(tree: string, { base, folders, owner, draft }: Destination): Promise<void> {
  const agent = { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 };
  async function descend(folder: string, [name, ...rest]: string[]): Promise<void> {
    if (name) return inside(makeFolder(`${folder}/${name}`, 0o755, owner), (child) => descend(child, rest));
    await inside(makeFolder(`${folder}/${draft}`, 0o700), async (own) => {
      const { uid, mode } = await fs.stat(own);
      if (uid !== agent.uid || mode & 0o077) throw new Error(`${draft} is in the way`);
      const arrived = `${own}/tree`;
      await removeTree(arrived);
      try {
        await bring(tree, arrived, owner ?? agent);
        await eachPair(arrived, folder, requireNoClash);
        await eachPair(arrived, folder, merge);
      } finally {
        await removeTree(arrived);
        await fs.rmdir(`${folder}/${draft}`).catch(() => {});
      }
    });
  }
  try {
    await inside(openFolder(base), (folder) => descend(folder, folders.split("/")));
  } catch (error) {
    const code = errnoOf(error);
    const cause = code === "ENOTDIR" || code === "ELOOP" ? "a folder on the way is a symbolic link or a file" : code;
    const path = join(base, folders);
    throw new PassingError(`cannot put it in ${path}: ${cause ?? messageOf(error).replace(/\?\S*/, "")}`);
  }
}

async function inside(descriptor: number, use: (path: string) => Promise<void>): Promise<void> {
  try {
    await use(`/proc/self/fd/${descriptor}/.`);
  } finally {
    closeSync(descriptor);
  }
}

/** Calls `visit` for each entry of `from`, with the path of that name in `to`. */
function eachPair(from: string, to: string, visit: (from: string, to: string) => Promise<void>): Promise<void> {
  return inside(openFolder(from), (source) =>
    inside(openFolder(to), async (target) => {
      for (const name of await fs.readdir(source)) await visit(`${source}/${name}`, `${target}/${name}`);
    }),
  );
}

/** `to` lies where only the agent can write. Folders are made anew, so that nobody holds one open. */
async function bring(from: string, to: string, owner: Owner): Promise<void> {
  const stats = await fs.lstat(from);
  if (stats.isSymbolicLink()) await fs.symlink(await fs.readlink(from), to);
  else if (stats.isDirectory()) {
    await fs.mkdir(to, 0o700);
    await eachPair(from, to, (source, target) => bring(source, target, owner));
  } else await moveFile(from, to);
  await fs.lchown(to, owner.uid, owner.gid);
  if (stats.isSymbolicLink()) return;
  // Only root can move a folder that it may not write to.
  await fs.chmod(to, (stats.mode & PERMISSIONS) | (stats.isDirectory() && process.getuid?.() ? 0o700 : 0));
  await fs.utimes(to, stats.atime, stats.mtime);
}

async function moveFile(from: string, to: string): Promise<void> {
  try {
    await fs.rename(from, to);
  } catch (error) {
    if (errnoOf(error) !== "EXDEV") throw error;
    const file = await fs.open(from, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    await fs.copyFile(`/proc/self/fd/${file.fd}`, to).finally(() => file.close());
  }
  const moved = await fs.lstat(to);
  if (!moved.isFile() || moved.nlink > 1) throw new Error("it holds something that is not a plain file");
}

async function requireNoClash(from: string, to: string): Promise<void> {
  const [arriving, present] = [await fs.lstat(from), await lstatIfPresent(to)];
  if (!present || (!arriving.isDirectory() && !present.isDirectory())) return;
  if (arriving.isDirectory() && present.isDirectory()) return eachPair(from, to, requireNoClash);
  const [name, kind] = [to.split("/").at(-1), present.isDirectory() ? "a folder" : "a symbolic link or a file"];
  throw new Error(`its ${JSON.stringify(name)} would replace ${kind} of that name`);
}

/** A folder that is there keeps its owner and mode. A link is replaced, never written through. */
async function merge(from: string, to: string): Promise<void> {
  await ((await lstatIfPresent(to))?.isDirectory() ? eachPair(from, to, merge) : fs.rename(from, to));
}

function lstatIfPresent(path: string): Promise<Stats | undefined> {
  return fs.lstat(path).catch((error: unknown) => {
    if (errnoOf(error) !== "ENOENT") throw error;
    return undefined;
  });
}
