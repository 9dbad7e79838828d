import { readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, normalize, resolve } from "node:path";
import { quote } from "../diagnostics.ts";
import { LIMITS } from "../limits.ts";
import { compileRegex } from "../regex.ts";
import { readLimited } from "../source.ts";
import { Failure, Overrun, Refusal } from "../values/failure.ts";
import { sequence, type Value } from "../values/value.ts";
import { type Functions, ofText } from "./define.ts";
import { fromUtf8 } from "./encoding.ts";

const MAX_LISTED_FILES = 100_000;

/** The functions that look at this machine, with paths relative to `baseDir`. Without one, each is refused. */
export function fileFunctions(baseDir: string | undefined): Functions {
  const locate = (path: string): string => resolve(baseDir ?? "", expandHome(path));
  const functions: Record<string, (...args: string[]) => Value> = {
    abspath: (path) => resolve(path),
    basename: (path) => basename(path) || (path ? "/" : "."),
    dirname: (path) => normalize(dirname(path.endsWith("/") ? `${path}.` : path)).replace(/(?<=.)\/$/, ""),
    file: (path) => fromUtf8(read(locate(path)), locate(path)),
    filebase64: (path) => Buffer.from(read(locate(path))).toString("base64"),
    fileexists: (path) => exists(locate(path)),
    fileset: (path, pattern) => sequence("set", matchFiles(locate(path), pattern)),
    pathexpand: expandHome,
  };
  const refuse = (name: string) => (): never => {
    throw new Refusal(`${name}() cannot be used here, where there are no files to read.`);
  };
  return Object.fromEntries(
    Object.entries(functions).map(([name, call]) => {
      const cost = (): number => (name === "fileset" ? 5000 : 100);
      return [name, { ...ofText(call), cost, ...(baseDir === undefined && { call: refuse(name) }) }];
    }),
  );
}

function expandHome(path: string): string {
  return path === "~" || path.startsWith("~/") ? join(homedir(), path.slice(1)) : path;
}

function orFail<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Failure(code === "ENOENT" ? `There is no file ${path}.` : `Cannot read ${path}: ${code}.`);
  }
}

function read(path: string): Uint8Array {
  const bytes = orFail(path, () => readLimited(path));
  if (bytes.length > LIMITS.fileBytes)
    throw new Overrun(`${path} is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB.`);
  return bytes;
}

function exists(path: string): boolean {
  const stats = orFail(path, () => statSync(path, { throwIfNoEntry: false }));
  if (stats && !stats.isFile()) throw new Failure(`${path} is not a regular file.`);
  return stats !== undefined;
}

const GLOB_PARTS: Readonly<Record<string, string>> = {
  "**/": "(?:.*/)?",
  "**": ".*",
  "*": "[^/]*",
  "?": "[^/]",
  "{": "(?:",
  "}": ")",
};

function matchFiles(root: string, glob: string): string[] {
  const pattern = normalize(glob);
  if (/^(\.\.)?\//.test(pattern))
    throw new Failure("The pattern cannot leave the folder. Put that part in the first argument.");
  let braces = 0;
  const source = pattern.replace(/\*\*\/?|\[[^\]]+\]|\\.|\W/gsu, (part) => {
    braces += part === "{" ? 1 : part === "}" ? -1 : 0;
    if (part === "," && braces > 0) return "|";
    return GLOB_PARTS[part] ?? (part.length > 1 || part > "~" ? part.replace(/^\[!/, "[^") : `\\${part}`);
  });
  const regex = compileRegex(source);
  if (typeof regex === "string") throw new Failure(`${quote(glob)} is not a valid pattern.`);
  const depth = pattern.includes("**") ? Number.POSITIVE_INFINITY : pattern.split("/").length;
  const found: string[] = [];
  const folders = orFail(root, () => statSync(root, { throwIfNoEntry: false })) ? [""] : [];
  let listed = 0;
  for (const folder of folders) {
    for (const entry of orFail(join(root, folder), () => readdirSync(join(root, folder), { withFileTypes: true }))) {
      if (++listed > MAX_LISTED_FILES)
        throw new Overrun(`${root} holds more than the limit of ${MAX_LISTED_FILES} files.`);
      const path = join(folder, entry.name);
      if (entry.isDirectory() && path.split("/").length < depth) folders.push(path);
      else if (
        regex.matches(path) &&
        orFail(path, () => statSync(join(root, path), { throwIfNoEntry: false }))?.isFile()
      )
        found.push(path);
    }
  }
  return found;
}
