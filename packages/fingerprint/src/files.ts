import { accessSync, constants, existsSync, readdirSync, readFileSync } from "node:fs";
import type { FilePort } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";

/** The read-only part of the file port, which is all that fingerprinting is given. */
export type HostFiles = Pick<FilePort, "read" | "listDirectories" | "exists" | "isWritable">;

export const systemFiles: HostFiles = {
  read: (path) => readFileSync(path, "utf8"),
  listDirectories: (path) =>
    readdirSync(path, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map((entry) => entry.name),
  exists: existsSync,
  isWritable: (path) =>
    unlessRefused(() => {
      accessSync(path, constants.W_OK);
      return true;
    }) ?? false,
};

/** Running out of these says nothing about the host, and must not pass for an absent feature. */
const OWN_TROUBLE = new Set(["EMFILE", "ENFILE", "ENOMEM"]);

function unlessRefused<Result>(call: () => Result): Result | undefined {
  try {
    return call();
  } catch (error) {
    const code = errnoOf(error);
    if (code === undefined || OWN_TROUBLE.has(code)) throw error;
    return undefined;
  }
}

/** A file's trimmed text, or `undefined` if the host lacks it or will not show it. */
export function readText(files: HostFiles, path: string): string | undefined {
  return unlessRefused(() => files.read(path))?.trim();
}

export function readWords(files: HostFiles, path: string): string[] {
  return readText(files, path)?.match(/\S+/g) ?? [];
}

export function readInteger(files: HostFiles, path: string): number | undefined {
  const text = readText(files, path);
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : undefined;
}

export function listDirectories(files: HostFiles, path: string): string[] {
  return unlessRefused(() => files.listDirectories(path)) ?? [];
}
