import { constants, type Stats } from "node:fs";
import { type FileHandle, lstat, readdir } from "node:fs/promises";
import { basename } from "node:path";
import { errnoOf } from "@cgwarden/core/util";
import { isMissing, openFile, pathOf, withLocated } from "../allocdir/confined.ts";
import { FrameWriter, type Output, type StreamRequest } from "./stream.ts";

export interface FileInfo {
  readonly Name: string;
  readonly IsDir: boolean;
  readonly Size: number;
  readonly FileMode: string;
  readonly ModTime: Date;
}

export interface FileRequest extends StreamRequest {
  readonly path: string;
  /** The most bytes to send; 0 or absent for all. */
  readonly limit?: number;
}

/** `root` is the allocation's folder, here and below. */
export function statFile(root: string, path: string): Promise<FileInfo> {
  return withLocated(root, path, async (found) => describe(basename(path) || basename(root), await found.stat()));
}

export function listFiles(root: string, path: string): Promise<FileInfo[]> {
  return withLocated(root, path, async (folder) => {
    const prefix = Buffer.from(`${pathOf(folder)}/`);
    const files: FileInfo[] = [];
    // Names are read as bytes, since one that is not UTF-8 could not be looked up again as text.
    for (const name of (await readdir(prefix, "buffer")).sort(Buffer.compare)) {
      try {
        files.push(describe(name.toString(), await lstat(Buffer.concat([prefix, name]))));
      } catch (error) {
        if (errnoOf(error) !== "ENOENT") throw error;
      }
    }
    return files;
  });
}

/** A bad request is rejected before anything is written. */
export async function sendFile(root: string, request: FileRequest, output: Output): Promise<void> {
  const { path } = request;
  const writer = new FrameWriter(output, request.plain);
  const file = await openFile(root, path);
  try {
    const { size } = await file.stat();
    let position = request.origin === "end" ? Math.max(0, size - request.offset) : Math.min(size, request.offset);
    let budget = request.limit || Number.POSITIVE_INFINITY;
    while (writer.wanted) {
      const gone = request.follow && !(await isStillAt(root, path, file));
      const reached = await writer.copy(
        file,
        path,
        position,
        request.follow ? position + budget : Math.min(size, position + budget),
      );
      budget -= reached - position;
      position = reached;
      if (!request.follow || budget === 0) return;
      if (gone) return await writer.event(path, "file deleted");
      if ((await file.stat()).size < position) {
        position = 0;
        await writer.event(path, "file truncated");
      } else await writer.idle();
    }
  } finally {
    await file.close();
  }
}

async function isStillAt(root: string, path: string, file: FileHandle): Promise<boolean> {
  try {
    return await withLocated(root, path, async (found) => (await found.stat()).ino === (await file.stat()).ino);
  } catch (error) {
    if (isMissing(error)) return false;
    throw error;
  }
}

const TYPE_LETTERS: Readonly<Record<number, string>> = {
  [constants.S_IFDIR]: "d",
  [constants.S_IFLNK]: "L",
  [constants.S_IFIFO]: "p",
  [constants.S_IFSOCK]: "S",
  [constants.S_IFBLK]: "D",
  [constants.S_IFCHR]: "Dc",
};

/** The mode is spelt as Go does. */
function describe(name: string, status: Stats): FileInfo {
  const permissions = [..."rwxrwxrwx"].map((letter, bit) => (status.mode & (0o400 >> bit) ? letter : "-")).join("");
  return {
    Name: name,
    IsDir: status.isDirectory(),
    Size: status.size,
    FileMode: `${TYPE_LETTERS[status.mode & constants.S_IFMT] ?? "-"}${permissions}`,
    ModTime: status.mtime,
  };
}
