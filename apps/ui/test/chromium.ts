import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

/** The machine's own Chromium, which may look up no name and so calls no other host. */
export function launchChromium(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CGWARDEN_CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath)
    throw new Error("There is no chromium on PATH. Install it, or set CGWARDEN_CHROMIUM to its path.");
  const quiet = ["gpu", "quic", "background-networking", "component-update", "sync"].map((name) => `--disable-${name}`);
  const args = [...quiet, "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  return chromium.launch({ executablePath, args });
}
