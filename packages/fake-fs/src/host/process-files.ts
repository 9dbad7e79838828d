// The files of /proc/PID, as `reader` sees them.

import { posix } from "node:path";
import { formatCpuSet } from "@cgwarden/core";
import type { Cgroup, Hierarchy } from "../cgroup.ts";
import { effectiveSet } from "../controllers/cpuset.ts";
import type { Process } from "../process.ts";
import { v1Name } from "../profile.ts";

const BASE_MOUNTS = [
  { path: "/", rest: "ext4 /dev/sda1 rw" },
  { path: "/proc", rest: "proc proc rw" },
  { path: "/sys", rest: "sysfs sysfs rw" },
  { path: "/dev", rest: "devtmpfs devtmpfs rw" },
];

export const isUnder = (path: string, directory: string): boolean =>
  directory === "/" || path === directory || (path.startsWith(directory) && path[directory.length] === "/");

const escapePath = (path: string): string =>
  path.replace(/[ \t\n\\]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`);

function superOptions(hierarchy: Hierarchy): string {
  return ["rw", ...(hierarchy.id === 0 ? [] : hierarchy.controllers.map(v1Name)), ...hierarchy.flags].join(",");
}

function mountinfo(process: Process): string {
  const mounts: { path: string; rest: string; root?: string; readOnly?: boolean }[] = [
    ...BASE_MOUNTS,
    ...process.machine.mounts.map(({ path, hierarchy, root, readOnly }) => {
      if (!hierarchy) return { path, readOnly, rest: `tmpfs tmpfs ${readOnly ? "ro" : "rw"},mode=755` };
      const type = hierarchy.id === 0 ? "cgroup2" : "cgroup";
      const rest = `${type} ${type} ${superOptions(hierarchy)}`;
      return { path, rest, root: process.namespace ? "/" : root, readOnly: readOnly || process.readOnlyMounts };
    }),
  ];
  const lines = mounts.map(({ path, rest, root = "/", readOnly }, index) => {
    const parent = mounts.slice(0, index).findLastIndex((earlier) => isUnder(path, earlier.path));
    const paths = `${escapePath(root)} ${escapePath(path)}`;
    return `${20 + index} ${20 + parent} 0:${20 + index} ${paths} ${readOnly ? "ro" : "rw"},relatime - ${rest}`;
  });
  return lines.join("\n");
}

function visiblePath(cgroup: Cgroup, reader: Process): string {
  return reader.namespace
    ? `/${posix.relative(reader.namespaceRoot(cgroup.hierarchy).path, cgroup.path)}`
    : cgroup.path;
}

function cgroupLines(process: Process, reader: Process): string {
  const { hierarchies, mounts, unified } = process.machine;
  return hierarchies
    .filter((hierarchy) => hierarchy !== unified || mounts.some((mount) => mount.hierarchy === unified))
    .sort((a, b) => b.id - a.id)
    .map((hierarchy) => {
      const names = [
        ...hierarchy.controllers.map(v1Name),
        ...hierarchy.flags.filter((flag) => flag.startsWith("name=")),
      ];
      return `${hierarchy.id}:${hierarchy === unified ? "" : names.join(",")}:${visiblePath(process.cgroupIn(hierarchy), reader)}`;
    })
    .join("\n");
}

export const commandOf = (process: Process): string => process.options.command ?? "task";
const nameOf = (process: Process): string => posix.basename(commandOf(process).split(" ")[0] ?? "").slice(0, 15);
const parentPid = ({ parent }: Process): number => (parent ? (parent.status ? 1 : parent.pid) : 0);

function status(process: Process): string {
  const { pid, uid } = process;
  const fields = {
    Name: nameOf(process),
    State: "S (sleeping)",
    Pid: pid,
    PPid: parentPid(process),
    Uid: [uid, uid, uid, uid].join("\t"),
    Gid: [uid, uid, uid, uid].join("\t"),
    Threads: 1,
    CapEff: uid === 0 ? "000001ffffffffff" : "0000000000000000",
    Cpus_allowed_list: formatCpuSet(effectiveSet(process.governor("cpuset"), "cpus")),
    Mems_allowed_list: formatCpuSet(effectiveSet(process.governor("cpuset"), "mems")),
  };
  return Object.entries(fields)
    .map(([key, value]) => `${key}:\t${value}`)
    .join("\n");
}

function stat(process: Process): string {
  const startTicks = Math.floor((process.startTime - process.machine.bootTime) / 10);
  const start = `${process.pid} (${nameOf(process)}) S ${parentPid(process)} ${process.pid} ${process.pid}`;
  return `${start} 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 ${startTicks}${" 0".repeat(30)}`;
}

export const PROCESS_FILES: ReadonlyMap<string, (process: Process, reader: Process) => string> = new Map([
  ["cgroup", (process: Process, reader: Process) => `${cgroupLines(process, reader)}\n`],
  ["cmdline", (process) => `${commandOf(process).replaceAll(" ", "\0")}\0`],
  ["comm", (process) => `${nameOf(process)}\n`],
  ["cpuset", (process, reader) => `${visiblePath(process.governor("cpuset"), reader)}\n`],
  ["mountinfo", (process) => `${mountinfo(process)}\n`],
  ["stat", (process) => `${stat(process)}\n`],
  ["status", (process) => `${status(process)}\n`],
  ["uid_map", () => "         0          0 4294967295\n"],
]);
