import { execFile } from "node:child_process";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import type { QemuConfig } from "../../config/qemu-settings.ts";
import { messageOf } from "../../model/errors.ts";

const PREFIX = "qemu-system-";
const LIMIT_MS = 20_000;

/** The programs that the operator allows, by names such as `x86_64`. */
export async function findEmulators({ searchPath = "", allowedEmulators }: QemuConfig): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const folder of searchPath.split(":").filter((path) => path.startsWith("/"))) {
    const files = await readdir(folder).catch(() => []);
    for (const file of files.filter((name) => name.startsWith(PREFIX)).sort()) {
      const name = file.slice(PREFIX.length);
      const isAllowed = allowedEmulators.length === 0 || allowedEmulators.includes(name);
      if (isAllowed && !found.has(name)) found.set(name, join(folder, file));
    }
  }
  return found;
}

export async function probeQemu(
  config: QemuConfig,
): Promise<{ problem?: string; attributes?: Record<string, string> }> {
  const emulators = await findEmulators(config);
  const [program] = emulators.values();
  if (!program) return { problem: `no allowed ${PREFIX}* on the agent's PATH` };
  try {
    const { stdout } = await promisify(execFile)(program, ["--version"], { timeout: LIMIT_MS, killSignal: "SIGKILL" });
    const version = /version (\d[\d.]*)/.exec(stdout)?.[1] ?? "";
    return { attributes: { version, emulators: [...emulators.keys()].join(",") } };
  } catch (error) {
    return { problem: messageOf(error).trim().replaceAll("\n", " ") };
  }
}
