import { basename } from "node:path/posix";
import { formatCpuSet, type LockPort, type Release } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { messageOf } from "../../../model/errors.ts";
import { type Finding, shellWord } from "../finding.ts";
import type { Reader } from "../reader.ts";
import { directoryFor, type Task, type Tree } from "../tree.ts";

const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
// Nomad 1.6 on v1 names a reservation <alloc>-<task>, and the same task's other cgroups by an unrelated id.
const OLD_RESERVATION = new RegExp(`^${UUID}-`);
const OLD_TASK = new RegExp(`^${UUID}$`);

export function migrateCommand({ name }: Tree): string {
  return `cgwarden migrate${name === "nomad" || name === "nomad.slice" ? "" : ` --cgroup-parent ${shellWord(name)}`}`;
}

export function* checkLegacy(tree: Tree): Generator<Finding> {
  for (const directory of tree.legacy) {
    const renamed = basename(directory).slice(0, -1);
    yield {
      id: "legacy-tree",
      severity: "problem",
      subject: directory,
      message:
        tree.version === 1
          ? `${directory} is from Nomad before 1.7; later versions call it ${renamed}, leave this one, and can fail to start with EBUSY or ENOENT`
          : `${directory} is from Nomad before 1.7; later versions give out the cores that it runs on as exclusive`,
      remedy: `stop the old Nomad agent and run ${migrateCommand(tree)}; its tasks keep running and no reboot is needed`,
    };
  }
}

export function* checkFrozen(tree: Tree, reader: Reader): Generator<Finding> {
  const [file, thawed] = tree.version === 2 ? ["cgroup.freeze", "0"] : ["freezer.state", "THAWED"];
  for (const task of tree.tasks.filter(({ processes }) => processes.length > 0)) {
    const directory = directoryFor(tree, task, "freezer");
    const state = directory && reader.text(`${directory}/${file}`);
    if (!directory || !state || state === thawed) continue;
    yield {
      id: "frozen-cgroup",
      severity: "problem",
      subject: directory,
      message: `${task.name} is ${state === "FREEZING" ? "stuck in FREEZING" : "frozen"}, so its processes do not run`,
      remedy: `unless that is meant: echo ${thawed} > ${shellWord(`${directory}/${file}`)}`,
    };
  }
}

export function* checkLeaks(tree: Tree, reader: Reader, locks: LockPort, nomadIsRunning: boolean): Generator<Finding> {
  const oldTasksLive = tree.tasks.some(({ name, processes }) => OLD_TASK.test(name) && processes.length > 0);
  const empty = tree.tasks
    .filter(
      ({ processes, directories }) => processes.length === 0 && directories.every((path) => reader.sawAllOf(path)),
    )
    .filter(({ name }) => !(oldTasksLive && OLD_RESERVATION.test(name)));
  for (const { name, directories, reservation } of findUnheld(tree, empty, reader, locks)) {
    const cores = reservation?.cores.length ? `, yet it still reserves core ${formatCpuSet(reservation.cores)}` : "";
    const deepestFirst = directories.flatMap((directory) => reader.subtree(directory).reverse());
    yield {
      id: "leaked-cgroup",
      // Nomad takes no lock, so its task may only be waiting for a restart.
      severity: nomadIsRunning ? "warning" : "problem",
      subject: directories[0] ?? name,
      message: `${name} has no process and no ${nomadIsRunning ? "owner, unless Nomad is about to restart it" : "owner"}${cores}`,
      remedy: `the next cgwarden run or agent removes it; or: rmdir ${deepestFirst.map(shellWord).join(" ")}`,
    };
  }
}

/**
 * An owner holds a lock on its group. Testing that lock means taking it for a moment, which is safe only under the
 * parent's lock, where nobody is making or adopting a group.
 */
function findUnheld(tree: Tree, tasks: readonly Task[], reader: Reader, locks: LockPort): Task[] {
  if (tasks.length === 0) return [];
  const isFree = (directory: string): boolean => {
    const release = locks.tryLock(directory, "shared");
    release?.();
    return release !== undefined;
  };
  const held: (Release | undefined)[] = [];
  try {
    for (const { directory } of tree.places) held.push(locks.tryLock(directory, "shared"));
    if (!held.includes(undefined)) return tasks.filter(({ directories }) => directories.every(isFree));
    reader.notChecked.add(
      `leaked cgroups in ${tree.name}: another process is changing the tree, or is stopped holding its lock`,
    );
  } catch (error) {
    const reason = errnoOf(error) === "ENOENT" ? "the tree is changing" : messageOf(error);
    reader.notChecked.add(`leaked cgroups in ${tree.name}: ${reason}`);
  } finally {
    for (const release of held) release?.();
  }
  return [];
}
