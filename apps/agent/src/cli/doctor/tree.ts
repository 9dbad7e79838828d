import { type CpuSet, type Hierarchy, parseCpuSet } from "@cgwarden/core";
import type { Parent } from "./find-parents.ts";
import type { Reader } from "./reader.ts";

/** A parent and what is under it, in the shape of any version of Nomad or of cgwarden. */
export interface Tree extends Parent {
  readonly tasks: readonly Task[];
  /** Every cpuset below the parent. */
  readonly cpusets: readonly Cpuset[];
  /** What only Nomad before 1.7 makes, and migration has not taken over. */
  readonly legacy: readonly string[];
}

export interface Task {
  readonly name: string;
  readonly directories: readonly string[];
  readonly processes: readonly number[];
  /** Its directory under `reserve`, or `reserved`. */
  readonly reservation: Cpuset | undefined;
}

export interface Cpuset {
  readonly directory: string;
  /** As written; on v2, empty means inherited. */
  readonly cores: CpuSet;
  readonly effective: CpuSet;
  /** The processes directly in it. */
  readonly processes: readonly number[];
}

const RESERVE_FOLDERS = ["reserve", "reserved", "reserve.slice"];
const TASK_FOLDERS = [...RESERVE_FOLDERS, "share", "shared", "share.slice"];
/** These hold an empty cgroup for each task that they say something about. */
const MARKER_FOLDERS = ["confined", "adopted", "confined.slice", "adopted.slice"];
const SCOPE = /\.scope$/;

export function readTree(reader: Reader, parent: Parent): Tree {
  const split = parent.places.find(({ hierarchy }) => parent.version === 2 || hierarchy.controllers.includes("cpuset"));
  const cpusets = split ? readCpusets(reader, parent.version, split.hierarchy, split.directory) : [];
  const directoriesByName = new Map<string, string[]>();
  const reservations = new Map<string, Cpuset | undefined>();
  const legacy: string[] = [];
  const addTask = (folder: string, child: string): string | undefined => {
    if (parent.version === 2 && !SCOPE.test(child)) return undefined;
    const name = parent.version === 2 ? child.replace(SCOPE, "") : child;
    directoriesByName.set(name, [...(directoriesByName.get(name) ?? []), `${folder}/${child}`]);
    return name;
  };
  for (const place of parent.places) {
    for (const child of reader.children(place.directory)) {
      const path = `${place.directory}/${child}`;
      if (place === split && MARKER_FOLDERS.includes(child)) continue;
      if (place !== split || !TASK_FOLDERS.includes(child)) {
        const isFlatScope = addTask(place.directory, child) !== undefined && parent.version === 2;
        if (isFlatScope && !reader.exists(`${place.directory}/adopted.slice/${child}`)) legacy.push(path);
        continue;
      }
      if (child === "reserved" || child === "shared") legacy.push(path);
      for (const task of reader.children(path)) {
        const name = addTask(path, task);
        if (name === undefined || !RESERVE_FOLDERS.includes(child)) continue;
        reservations.set(
          name,
          cpusets.find(({ directory }) => directory === `${path}/${task}`),
        );
      }
    }
  }
  const tasks = [...directoriesByName].map(([name, directories]) => {
    const pids = directories
      .flatMap((directory) => reader.subtree(directory))
      .flatMap((path) => reader.processes(path));
    return { name, directories, processes: [...new Set(pids)], reservation: reservations.get(name) };
  });
  return { ...parent, tasks, cpusets, legacy };
}

function readCpusets(reader: Reader, version: 1 | 2, { noPrefix }: Hierarchy, parent: string): Cpuset[] {
  const prefix = noPrefix ? "" : "cpuset.";
  const effectiveFile = version === 2 ? "cpus.effective" : "effective_cpus";
  return reader
    .subtree(parent)
    .slice(1)
    .map((directory) => ({
      directory,
      cores: parseCpuSet(reader.text(`${directory}/${prefix}cpus`) ?? ""),
      effective: parseCpuSet(reader.text(`${directory}/${prefix}${effectiveFile}`) ?? ""),
      processes: reader.processes(directory),
    }));
}

export function isInside(path: string, directories: readonly string[]): boolean {
  return directories.some((directory) => `${path}/`.startsWith(`${directory}/`));
}

/** A task's directory in the hierarchy that has `controller`. On v2, where its processes are. */
export function directoryFor(tree: Tree, task: Task, controller: string): string | undefined {
  const parents = tree.places.filter(
    ({ hierarchy }) => tree.version === 2 || hierarchy.controllers.includes(controller),
  );
  const candidates = task.directories.filter((path) => parents.some(({ directory }) => isInside(path, [directory])));
  const populated = tree.cpusets.find(
    ({ directory, processes }) => processes.length > 0 && isInside(directory, candidates),
  );
  return candidates.find((path) => populated && isInside(populated.directory, [path])) ?? candidates[0];
}
