import { randomUUID } from "node:crypto";
import { chmod, readdir, rename, rm } from "node:fs/promises";
import { errnoOf } from "@cgwarden/core/util";

/** With one more name of 255 bytes, still far below PATH_MAX. */
const LONGEST_WAY_BYTES = 1024;
const OURS_TO_EMPTY = 0o700;

/** Removes a folder whose tasks have ended, however deep or read-only they made it. */
export async function removeTree(root: string): Promise<void> {
  const remove = (): Promise<void> => rm(root, { recursive: true, force: true, maxRetries: 2 });
  try {
    await remove();
  } catch {
    await loosen(root);
    await remove();
  }
}

/** Opens up each folder, and moves those that lie too deep for a path to the top. Names are bytes, as a task's may be. */
async function loosen(root: string): Promise<void> {
  const deepest = Buffer.byteLength(root) + LONGEST_WAY_BYTES;
  const pending = [Buffer.from(root)];
  for (let folder = pending.pop(); folder; folder = pending.pop()) {
    try {
      await chmod(folder, OURS_TO_EMPTY);
      if (folder.length > deepest) {
        const top = Buffer.from(`${root}/${randomUUID()}`);
        await rename(folder, top);
        folder = top;
      }
      for (const entry of await readdir(folder, { withFileTypes: true, encoding: "latin1" }))
        if (entry.isDirectory()) pending.push(Buffer.concat([folder, Buffer.from(`/${entry.name}`, "latin1")]));
    } catch (error) {
      // The failed removal may still be at work in other branches.
      if (errnoOf(error) !== "ENOENT") throw error;
    }
  }
}
