import { readdirSync } from "node:fs";
import { createQueue } from "../util/waiting.ts";
import { findProgram } from "./installation.ts";
import { runProgram } from "./run-program.ts";

const AT_ONCE = 8;
const PATIENCE_MS = 10_000;
const VERSION = /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/;

/**
 * By plugin, the first version in what it prints when it is given no command, as Nomad takes it. For a build that does
 * not know its own, such as Debian's, that is the newest version of the specification that it speaks.
 */
export async function pluginVersions(folders: readonly string[]): Promise<Record<string, string>> {
  const queue = createQueue(AT_ONCE);
  const names = [...new Set(folders.flatMap(listIfReadable))].sort();
  const found = names.map(async (name) => {
    const path = findProgram(name, folders);
    const ask = () => runProgram([path ?? ""], { env: { CNI_COMMAND: "" }, timeoutMs: PATIENCE_MS });
    const outcome = path === undefined ? undefined : await queue(ask).catch(() => undefined);
    const words = outcome?.isSuccess ? `${outcome.stdout} ${outcome.stderr}`.split(/\s+/) : [];
    const version = words.find((word) => VERSION.test(word));
    return version ? [[name, version] as const] : [];
  });
  return Object.fromEntries((await Promise.all(found)).flat());
}

function listIfReadable(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
