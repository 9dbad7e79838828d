import type { Cgroup } from "../cgroup.ts";
import { fail } from "../errno.ts";
import { parseSigned } from "../parse.ts";
import type { Process } from "../process.ts";
import { checkCpusetCanRun } from "./cpuset.ts";
import { checkCanHoldProcesses } from "./domains.ts";

/** Whether the mode bits let `process` change the file or, for `.`, the directory. */
export function owns(process: Process, cgroup: Cgroup, name: string, controller = "cgroup"): boolean {
  return process.uid === 0 || process.uid === (cgroup.owners.get(name) ?? cgroup.owners.get(controller));
}

export function checkCanJoin(cgroup: Cgroup): void {
  if (cgroup.isV2) checkCanHoldProcesses(cgroup);
  else if (cgroup.has("cpuset")) checkCpusetCanRun(cgroup);
}

function checkMayMove(writer: Process, target: Process, destination: Cgroup): void {
  if (!destination.isV2) {
    if (writer.uid !== 0 && writer.uid !== target.uid) fail("EACCES");
    return;
  }
  const source = target.cgroupIn(destination.hierarchy);
  const common = source.lineage().find((ancestor) => destination.isWithin(ancestor)) ?? source;
  if (!owns(writer, common, "cgroup.procs")) fail("EACCES");
  const boundary = writer.namespaceRoot(destination.hierarchy);
  if (destination.hierarchy.flags.includes("nsdelegate") && !common.isWithin(boundary)) fail("ENOENT");
}

/** A write to `cgroup.procs` or, with `thread`, to `cgroup.threads`. Every fake process has one thread. */
export function moveProcess(destination: Cgroup, text: string, writer: Process, thread = false): void {
  const pid = parsePid(text);
  const target = pid === 0 ? writer : (destination.machine.processes.get(pid) ?? fail("ESRCH"));
  checkMayMove(writer, target, destination);
  checkCanJoin(destination);
  if (thread && target.cgroupIn(destination.hierarchy).domain !== destination.domain) fail("EOPNOTSUPP");
  target.moveTo(destination);
}

function parsePid(text: string): number {
  try {
    const pid = Number(parseSigned(text.trim(), 32));
    return pid < 0 ? fail("EINVAL") : pid;
  } catch {
    // A number out of range is malformed too.
    return fail("EINVAL");
  }
}

export function listThreads(cgroup: Cgroup): number[] {
  const pids = [...cgroup.processes].map(({ pid }) => pid);
  return cgroup.isV2 ? pids : pids.sort((a, b) => a - b);
}

export function listProcesses(cgroup: Cgroup): number[] {
  if (cgroup.isThreaded) fail("EOPNOTSUPP");
  return cgroup.subtree().flatMap((each) => (each.domain === cgroup ? listThreads(each) : []));
}
