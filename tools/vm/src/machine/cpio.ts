import { dirname } from "node:path";

/** An archive in the "newc" format that the kernel unpacks at boot. Every file is root's and executable. */
export function cpio(files: ReadonlyMap<string, string | Buffer>, emptyFolders: readonly string[] = []): Buffer {
  const folders = new Set(emptyFolders);
  for (const path of files.keys()) {
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) folders.add(folder);
  }
  return Buffer.concat([
    ...[...folders].sort().flatMap((folder) => entry(folder, 0o040755, "")),
    ...[...files].flatMap(([path, content]) => entry(path, 0o100755, content)),
    ...entry("TRAILER!!!", 0, ""),
  ]);
}

function entry(path: string, mode: number, content: string | Buffer): Buffer[] {
  const body = Buffer.from(content);
  // inode, mode, uid, gid, links, mtime, size, four device numbers, name size, checksum
  const fields = [0, mode, 0, 0, 1, 0, body.length, 0, 0, 0, 0, Buffer.byteLength(path) + 1, 0];
  const head = Buffer.from(`070701${fields.map((field) => field.toString(16).padStart(8, "0")).join("")}${path}\0`);
  return [head, body].flatMap((part) => [part, Buffer.alloc(-part.length & 3)]);
}
