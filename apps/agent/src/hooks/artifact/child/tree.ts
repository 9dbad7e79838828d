import { readdirSync, readlinkSync } from "node:fs";
import { open } from "node:fs/promises";
import { join, relative } from "node:path";
import { matchesPattern } from "../../../util/pattern.ts";
import { createQueue } from "../../../util/waiting.ts";

/** The one folder that `subdir` matches. A link to a folder is none. */
export function findSubdir(root: string, subdir: string): string {
  let found = [root];
  for (const pattern of subdir.split("/").filter((name) => name !== "" && name !== ".")) {
    found = found.flatMap((folder) =>
      readdirSync(folder, { withFileTypes: true })
        .filter((entry) => entry.isDirectory() && matchesPattern(pattern, entry.name))
        .map(({ name }) => join(folder, name)),
    );
  }
  if (found.length === 1 && found[0]) return found[0];
  throw new Error(`it has ${found.length === 0 ? "no" : "more than one"} folder ${JSON.stringify(subdir)}`);
}

/** Judges the links, and flushes the files: once the agent has noted an artifact, it never fetches it again. */
export async function finishTree(root: string, allowsAnyLink: boolean): Promise<void> {
  const files: string[] = [];
  function visit(folder: string, depth: number): void {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) visit(path, depth + 1);
      else if (entry.isFile()) files.push(path);
      else if (!allowsAnyLink && !staysInside(readlinkSync(path), depth)) {
        const link = `${JSON.stringify(relative(root, path))} to ${JSON.stringify(readlinkSync(path))}`;
        throw new Error(`its symbolic link ${link} may lead out of it; disable_artifact_inspection would allow that`);
      }
    }
  }
  visit(root, 0);
  const inTurn = createQueue(32);
  await Promise.all(files.map((path) => inTurn(() => flush(path))));
}

/** After a name, which may be another link, a `..` could lead anywhere. */
function staysInside(target: string, depth: number): boolean {
  const names = target.split("/").filter((name) => name !== "" && name !== ".");
  const climbs = names.lastIndexOf("..") + 1;
  return !target.startsWith("/") && climbs <= depth && names.slice(0, climbs).every((name) => name === "..");
}

async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.datasync().finally(() => file.close());
}
