import { type CpuSet, formatCpuSet } from "@cgwarden/core";
import { difference, intersection } from "@cgwarden/core/util";
import type { Finding } from "../finding.ts";
import { isInside, type Tree } from "../tree.ts";
import { migrateCommand } from "./lifecycle.ts";

function nameCores(cores: CpuSet): string {
  return `core${cores.length > 1 ? "s" : ""} ${formatCpuSet(cores)}`;
}

export function* checkOverlaps(tree: Tree): Generator<Finding> {
  const owners = tree.tasks.flatMap((task) => (task.reservation ? [{ ...task, reservation: task.reservation }] : []));
  const finding = { id: "overlapping-cores", severity: "problem" } as const;
  for (const [index, owner] of owners.entries()) {
    for (const rival of owners.slice(index + 1)) {
      const common = intersection(owner.reservation.cores, rival.reservation.cores);
      if (common.length === 0) continue;
      const message = `${owner.name} and ${rival.name} have both reserved ${nameCores(common)}`;
      const remedy = "stop one of the two tasks, so that it is placed again on free cores";
      yield { ...finding, subject: rival.reservation.directory, message, remedy };
    }
  }
  const ownersDirectories = owners.flatMap(({ directories }) => directories);
  for (const { directory, effective, processes } of tree.cpusets) {
    if (processes.length === 0 || isInside(directory, ownersDirectories)) continue;
    for (const { name, reservation } of owners) {
      const common = intersection(effective, reservation.cores);
      if (common.length === 0) continue;
      const message = `processes in ${directory} run on ${nameCores(common)}, which ${name} has reserved`;
      yield { ...finding, subject: directory, message, remedy: `${migrateCommand(tree)} moves them off, live` };
    }
  }
}

/**
 * Every cpuset in use keeps its parent from shrinking, so without a wanted set only an old tree's are reported: no
 * later Nomad knows to narrow those.
 */
export function* checkResize(tree: Tree, wanted: CpuSet | undefined): Generator<Finding> {
  if (!wanted && (tree.version === 2 || tree.legacy.length === 0)) return;
  const refusal = tree.version === 1 ? "EBUSY" : "EBUSY on Linux 5.10 and the like";
  for (const { directory, cores, processes } of tree.cpusets) {
    const held = difference(cores, wanted ?? []);
    if (held.length === 0) continue;
    const owner = wanted && tree.tasks.find((task) => task.reservation?.directory === directory);
    const occupants = processes.length > 0 ? `pid ${processes.slice(0, 5).join(", ")}` : "no process";
    const command = `${migrateCommand(tree)} --cores ${wanted ? formatCpuSet(wanted) : "LIST"}`;
    yield {
      id: "blocked-resize",
      severity: tree.version === 1 || owner ? "problem" : "warning",
      subject: directory,
      message: `${directory} (${occupants}) holds ${nameCores(held)}, so the parent cannot give that up (${refusal})`,
      remedy: owner
        ? `stop ${owner.name}, which has reserved it, or keep that core in the set`
        : `${command} narrows the cpusets from the leaves up, under live tasks`,
    };
  }
}
