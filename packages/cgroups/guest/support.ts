import { readFileSync } from "node:fs";
import type { TestContext } from "node:test";
import { type ManagedBackend, type OpenOptions, openCgroups } from "../src/index.ts";

export const MiB = 2 ** 20;

export const read = (path: string): string => readFileSync(path, "utf8").trim();

export function cpusOf(pid: number): string | undefined {
  return /^Cpus_allowed_list:\s*(.*)$/m.exec(read(`/proc/${pid}/status`))?.[1];
}

/** Opens a backend, and destroys all its groups when the test ends. */
export async function openFor(test: TestContext, options?: OpenOptions<ManagedBackend>): Promise<ManagedBackend> {
  const cgroups = await openCgroups(options);
  test.after(async () => {
    for (const name of await cgroups.list()) await (await cgroups.open(name))?.destroy();
    await cgroups.close();
  });
  return cgroups;
}
