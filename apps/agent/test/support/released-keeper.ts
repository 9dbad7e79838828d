import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { inject, onTestFinished } from "vitest";

/**
 * Runs, until the test ends, the keeper of the first release that spoke `version`: its `main.ts`, bundled with all but
 * koffi. Never regenerate a fixture: a new version adds one beside it.
 */
export function startReleasedKeeper(version, directory) {
  // Inside the package, where koffi is found.
  const folder = mkdtempSync(join(dirname(inject("cli")), "released-"));
  const program = join(folder, "keeper.mjs");
  writeFileSync(program, gunzipSync(readFileSync(join(import.meta.dirname, `keeper-${version}.mjs.gz`))));
  const keeper = spawn(process.execPath, [program, directory, "--stay"], { stdio: "ignore" });
  onTestFinished(() => {
    keeper.kill();
    rmSync(folder, { recursive: true });
  });
  return keeper;
}
