import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { repoRoot } from "../paths.ts";
import { UsageError } from "../programs.ts";
import { type Header, parseHeader } from "./header.ts";

export interface TestFile {
  readonly path: string;
  /** The path from the repository's root. */
  readonly name: string;
  readonly header: Header;
}

const ignored = new Set(["node_modules", "dist"]);

/** Every file of the workspace whose name ends in `suffix`. */
export function findFiles(suffix: string, folders = ["apps", "packages", "tools", "examples"]): string[] {
  const walk = (folder: string): string[] =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      if (ignored.has(entry.name) || entry.name.startsWith(".")) return [];
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return walk(path);
      return entry.name.endsWith(suffix) ? [path] : [];
    });
  return folders
    .map((folder) => join(repoRoot, folder))
    .filter((folder) => existsSync(folder))
    .flatMap(walk)
    .sort();
}

/** Reads the files whose path contains one of `filters`, or all if there is none. */
export function loadFiles(paths: readonly string[], filters: readonly string[]): TestFile[] {
  return paths
    .map((path) => ({ path, name: relative(repoRoot, path) }))
    .filter(({ name }) => filters.length === 0 || filters.some((filter) => name.includes(filter)))
    .map(({ path, name }) => {
      try {
        return { path, name, header: parseHeader(readFileSync(path, "utf8")) };
      } catch (error) {
        throw error instanceof UsageError ? new UsageError(`${name}: ${error.message}`) : error;
      }
    });
}
