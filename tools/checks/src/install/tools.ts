import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseTarget, runGuest } from "@cgwarden/vm";
import { type RunOptions, run, tempDir } from "@cgwarden/vm/host";
import type { Published } from "../packages.ts";

/** Runs a program that must succeed, and returns what it printed. */
export async function must(argv: readonly string[], options: RunOptions = {}): Promise<string> {
  const { code, stdout, output } = await run(argv, { timeoutMs: 600_000, ...options });
  assert.equal(code, 0, `${argv.join(" ")}\n${output}`);
  return stdout;
}

export async function pack({ folder }: Published): Promise<string> {
  const destination = tempDir();
  await must(["pnpm", "pack", "--pack-destination", destination], { cwd: folder });
  return join(destination, readdirSync(destination)[0] ?? "");
}

/** Installs into an empty folder outside the checkout. `overrides` stand in for the registry's copies of our packages. */
export async function install(specifier: string, overrides: Readonly<Record<string, string>> = {}): Promise<string> {
  const folder = tempDir();
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module", overrides }));
  await addPackages(folder, [specifier]);
  return folder;
}

export async function addPackages(folder: string, specifiers: readonly string[]): Promise<void> {
  // Any attempt to compile fails.
  const env = { CC: "false", CXX: "false", MAKE: "false", npm_config_user_agent: undefined };
  await must(["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...specifiers], { cwd: folder, env });
}

/** What a script prints in a guest, which sees `folders` and starts in the first. */
export async function scriptOutput(
  layout: string,
  script: string,
  folders: readonly [string, ...string[]],
): Promise<string> {
  const lines: string[] = [];
  const result = await runGuest({
    target: parseTarget(layout),
    script,
    cwd: folders[0],
    cpus: 2,
    memoryMb: 2048,
    shares: [...new Set(folders)].map((folder) => ({ folder, access: "ro" })),
    signal: AbortSignal.timeout(900_000),
    onEvent: (event) => event.type === "output" && lines.push(event.line),
  });
  const output = lines.join("\n");
  if (result.status === undefined)
    assert.fail(`The guest did not finish.\n${output}\nIts console ends:\n${result.console}`);
  return output;
}
