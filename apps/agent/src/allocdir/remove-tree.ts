import { randomUUID } from "node:crypto";
import { chmod, readdir, readFile, realpath, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { errnoOf } from "@cgwarden/core/util";
import { parseMountinfo } from "@cgwarden/fingerprint";
import { UserError } from "../model/errors.ts";

/** With one more name of 255 bytes, still far below PATH_MAX. */
const LONGEST_WAY_BYTES = 1024;
const OURS_TO_EMPTY = 0o700;

/** Removes a folder whose tasks have ended, however deep or read-only they made it. It follows no link and no mount. */
export async function removeTree(root: string): Promise<void> {
  await requireNoMount(root);
  const remove = (): Promise<void> => rm(root, { recursive: true, force: true, maxRetries: 2 });
  try {
    await remove();
  } catch {
    await loosen(root);
    await remove();
  }
}

/** Only the mount table tells: a bind mount of the same filesystem looks like any folder. */
async function requireNoMount(root: string): Promise<void> {
  const parent = await realpath(dirname(root)).catch((error: unknown) => {
    if (errnoOf(error) !== "ENOENT") throw error;
  });
  if (!parent) return;
  const real = join(parent, basename(root));
  // A host may have thousands of mounts. The table escapes white space and backslashes.
  const word = basename(real).replace(/[\s\\].*/s, "");
  const lines = (await readFile("/proc/self/mountinfo", "utf8")).split("\n").filter((line) => line.includes(word));
  const mount = parseMountinfo(lines.join("\n")).find(({ mountPoint }) => `${mountPoint}/`.startsWith(`${real}/`));
  if (!mount) return;
  throw new UserError(
    `cannot remove ${root}: something is mounted on ${mount.mountPoint}, and its files are not the task's. Unmount it`,
  );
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
