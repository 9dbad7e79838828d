import { resolve } from "node:path";
import type { LaunchOptions, Namespace } from "@cgwarden/core/launch";
import {
  AT_FDCWD,
  CLONE_NEWIPC,
  CLONE_NEWNET,
  CLONE_NEWNS,
  CLONE_NEWPID,
  CLONE_NEWUTS,
  O_CLOEXEC,
  O_RDONLY,
  PR_SET_DUMPABLE,
} from "./constants.ts";
import { buildRoot, makeMountsPrivate } from "./root.ts";
import { DESCRIPTOR } from "./spawner-image.ts";
import type { Table } from "./table.ts";

const NAMESPACES = {
  pid: { file: "pid", flag: CLONE_NEWPID },
  ipc: { file: "ipc", flag: CLONE_NEWIPC },
  network: { file: "net", flag: CLONE_NEWNET },
  uts: { file: "uts", flag: CLONE_NEWUTS },
  mount: { file: "mnt", flag: CLONE_NEWNS },
} as const;
/** All but pid, which `clone` sees to. The mount namespace goes last, as it takes the host's /proc away. */
const ENTERED = ["ipc", "network", "uts", "mount"] as const;
const AF_UNIX = 1;
const SOCK_DGRAM = 2;
const SIOCSIFFLAGS = 0x8914;
/** A `struct ifreq` with IFF_UP. */
const LOOPBACK_UP = Buffer.from("lo".padEnd(16, "\0") + "\x01".padEnd(24, "\0"));
const { scratch } = DESCRIPTOR;

export function enterNamespaces(
  table: Table,
  { namespaces = [], root, join, joinFiles, hostname }: LaunchOptions,
): void {
  // Until `execve` the child holds the host's descriptors, in view of the processes that it joins.
  if (join !== undefined) table.add("forbid tracing", "prctl", [PR_SET_DUMPABLE, 0]);
  for (const kind of ENTERED) {
    const file = kind === "mount" ? undefined : joinFiles?.[kind];
    if (file !== undefined) joinFile(table, `join the ${kind} namespace ${file}`, resolve(file), kind);
    else if (join?.namespaces.includes(kind)) joinNamespace(table, join.pid, kind);
  }
  const made = ENTERED.filter((kind) => namespaces.includes(kind) || (kind === "mount" && root !== undefined));
  if (made.length > 0)
    table.add("create namespaces", "unshare", [made.reduce((sum, kind) => sum + NAMESPACES[kind].flag, 0)]);
  if (made.includes("network")) {
    table.add("bring loopback up", "socket", [AF_UNIX, SOCK_DGRAM | O_CLOEXEC, 0]);
    table.add("bring loopback up", "ioctl", [scratch, SIOCSIFFLAGS, LOOPBACK_UP]);
    table.attempt("close", [scratch]);
  }
  if (hostname !== undefined) table.add("set the hostname", "sethostname", [hostname, Buffer.byteLength(hostname)]);
  if (made.includes("mount")) makeMountsPrivate(table);
  if (root !== undefined) buildRoot(table, root);
}

export function joinNamespace(table: Table, pid: number | "self", kind: Namespace): void {
  joinFile(table, `join the ${kind} namespace of process ${pid}`, `/proc/${pid}/ns/${NAMESPACES[kind].file}`, kind);
}

function joinFile(table: Table, purpose: string, path: string, kind: Namespace): void {
  table.add(purpose, "openat", [AT_FDCWD, path, O_RDONLY | O_CLOEXEC]);
  table.add(purpose, "setns", [scratch, NAMESPACES[kind].flag]);
  table.attempt("close", [scratch]);
}
