import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { migrateCgroups } from "@cgwarden/cgroups";
import { type CgroupBackend, type CpuSet, formatCpuSet, parseCpuSet } from "@cgwarden/core";

// On v1 the kernel takes a CPU that goes offline out of every cpuset, and never puts it back. The tree then looks as if
// an operator had narrowed it, so the cores that it should have are noted where a reboot clears them, as it does the tree.

const NOTES = "/run/cgwarden/cores";

type Tree = Pick<CgroupBackend, "version" | "parent" | "cores">;

/** The tree is as it should be now. `isWanted` says which of the offline CPUs belong to it. */
export async function noteCores(tree: Tree, isWanted: (cpu: number) => boolean): Promise<void> {
  const present = await coresOnV1(tree);
  if (!present) return;
  const online = cpus("online");
  const offline = cpus("possible").filter((cpu) => !online.includes(cpu) && isWanted(cpu));
  mkdirSync(NOTES, { recursive: true });
  writeFileSync(noteOf(tree), formatCpuSet([...present, ...offline]));
}

/** Gives the tree those of its CPUs that are online again, and returns them. */
export async function takeBackCores(tree: Tree): Promise<CpuSet> {
  const present = await coresOnV1(tree);
  if (!present) return [];
  const online = cpus("online");
  if (!existsSync(noteOf(tree))) await noteCores(tree, () => present.length === online.length);
  const noted = parseCpuSet(readFileSync(noteOf(tree), "utf8"));
  const returned = noted.filter((cpu) => online.includes(cpu) && !present.includes(cpu));
  if (returned.length > 0)
    await migrateCgroups({ parent: tree.parent, cores: formatCpuSet([...present, ...returned]) });
  return returned;
}

/** After an operator has chosen other cores. */
export function forgetNotedCores(): void {
  rmSync(NOTES, { recursive: true, force: true });
}

async function coresOnV1(tree: Tree): Promise<CpuSet | undefined> {
  return tree.version === 1 && process.getuid?.() === 0 ? (await tree.cores())?.all : undefined;
}

function noteOf({ parent }: Tree): string {
  return `${NOTES}/${encodeURIComponent(parent)}.list`;
}

function cpus(state: "online" | "possible"): CpuSet {
  return parseCpuSet(readFileSync(`/sys/devices/system/cpu/${state}`, "utf8").trim());
}
