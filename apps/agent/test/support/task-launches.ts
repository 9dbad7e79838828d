import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";

/** A folder for one test, with launches of shell scripts that log into it. */
export function taskFolder() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "host-")));
  const logs = join(directory, "logs");
  mkdirSync(logs);
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const logNames = (name, stream = "stdout") =>
    readdirSync(logs)
      .filter((file) => file.startsWith(`${name}.${stream}.`))
      .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return {
    directory,
    logs,
    logNames,
    output: (name, stream = "stdout") =>
      logNames(name, stream)
        .map((file) => readFileSync(join(logs, file), "utf8"))
        .join(""),
    task: (name, script, { run = 0, maxFiles = 1000, maxFileBytes = 2 ** 20, ...rest } = {}) => ({
      id: `alloc.${name}.${run}`,
      argv: ["sh", "-c", script],
      searchFirst: [],
      env: { PATH: process.env.PATH },
      cwd: directory,
      logs: { directory: logs, name, maxFiles, maxFileBytes },
      ...rest,
    }),
  };
}

/** Shell that waits until the test makes a file, and gives up if the test has ended. */
export const until = (file) => `until [ -e ${file} ]; do [ -d logs ] || exit; sleep 0.02; done`;

export const eventually = (read) => expect.poll(read, { timeout: 25_000, interval: 20 });

export const numbers = (last) => Array.from({ length: last }, (_, index) => `${index + 1}\n`).join("");
