import { type CpuSet, formatCpuSet, InvalidInputError, type KernelPorts, parseCpuSet, sleep } from "@cgwarden/core";
import { detectCgroups, type Fingerprint, fingerprintHost } from "@cgwarden/fingerprint";
import { checkOverlaps, checkResize } from "./checks/cores.ts";
import { checkDevices } from "./checks/devices.ts";
import { checkHost } from "./checks/host.ts";
import { checkFrozen, checkLeaks, checkLegacy } from "./checks/lifecycle.ts";
import { type DeviceFilter, DeviceFilterReader } from "./device-filters.ts";
import { findParents } from "./find-parents.ts";
import type { Finding } from "./finding.ts";
import { Reader } from "./reader.ts";
import { directoryFor, readTree, type Task, type Tree } from "./tree.ts";

export interface DoctorOptions {
  readonly parent?: string | undefined;
  readonly cores?: string | undefined;
}

/** What `doctor --json` prints. */
export interface Diagnosis {
  readonly healthy: boolean;
  readonly findings: readonly Finding[];
  /** What could not be looked at, and why. */
  readonly notChecked: readonly string[];
  readonly host: Fingerprint;
  readonly trees: readonly TreeReport[];
}

export interface TreeReport {
  readonly parent: string;
  readonly version: 1 | 2;
  readonly tasks: readonly TaskReport[];
}

export interface TaskReport extends Omit<Task, "reservation"> {
  readonly reservedCores: string | null;
  /** Empty if nothing restricts it, and `null` if that is unknown. */
  readonly devices: readonly DeviceFilter[] | null;
}

type Survey = Pick<Diagnosis, "findings" | "notChecked" | "trees">;

/** Long enough for an agent to finish a step that was seen half done. */
const SECOND_LOOK_MS = 300;

/** Examines the host and its cgroup trees. It writes nothing. */
export async function diagnose(ports: KernelPorts, options: DoctorOptions = {}): Promise<Diagnosis> {
  const cores = options.cores === undefined ? undefined : parseCpuSet(options.cores, "--cores");
  if (cores?.length === 0) throw new InvalidInputError("--cores", options.cores, 'expected a list such as "0-2"');
  const parent = options.parent?.replace(/^\.?\/+|\/+$/g, "");
  const host = fingerprintHost(ports.files);
  const nomadIsRunning = isNomadRunning(new Reader(ports.files));

  let survey = surveyTrees(ports, parent, cores, nomadIsRunning);
  if (parent !== undefined && host.version !== null && survey.trees.length === 0) {
    throw new InvalidInputError(
      "--cgroup-parent",
      options.parent,
      "there is no such cgroup; leave the flag out to search",
    );
  }
  if (survey.findings.length > 0) {
    const seenBefore = new Set(survey.findings.map(({ id, subject }) => `${id} ${subject}`));
    await sleep(ports.clock, SECOND_LOOK_MS);
    survey = surveyTrees(ports, parent, cores, nomadIsRunning);
    survey = { ...survey, findings: survey.findings.filter(({ id, subject }) => seenBefore.has(`${id} ${subject}`)) };
  }
  const all = [...checkHost(host, nomadIsRunning), ...survey.findings];
  const problems = all.filter(({ severity }) => severity === "problem");
  const findings = [...problems, ...all.filter(({ severity }) => severity === "warning")];
  return { healthy: problems.length === 0, findings, notChecked: survey.notChecked, host, trees: survey.trees };
}

function surveyTrees(
  ports: KernelPorts,
  wanted: string | undefined,
  cores: CpuSet | undefined,
  nomadIsRunning: boolean,
): Survey {
  const reader = new Reader(ports.files);
  const filters = new DeviceFilterReader(reader, ports.bpf);
  const findings: Finding[] = [];
  const reportTask = (tree: Tree, task: Task): TaskReport => {
    const { reservation, ...facts } = task;
    const directory = directoryFor(tree, task, "devices");
    const devices = directory === undefined ? [] : filters.read(tree.version, directory);
    if (directory && devices && task.processes.length > 0)
      findings.push(...checkDevices(task.name, directory, devices));
    return { ...facts, reservedCores: reservation ? formatCpuSet(reservation.cores) : null, devices };
  };
  const trees = findParents(reader, detectCgroups(ports.files), wanted).map((parent) => {
    const tree = readTree(reader, parent);
    const tasks = tree.tasks.map((task) => reportTask(tree, task));
    findings.push(
      ...checkLegacy(tree),
      ...checkResize(tree, cores),
      ...checkOverlaps(tree),
      ...checkFrozen(tree, reader),
      ...checkLeaks(tree, reader, ports.locks, nomadIsRunning),
    );
    return { parent: tree.name, version: tree.version, tasks };
  });
  return { findings, notChecked: [...reader.notChecked], trees };
}

/** Its executors and log processes have the same name, and outlive the agent. */
function isNomadRunning(reader: Reader): boolean {
  return reader
    .children("/proc")
    .filter((pid) => /^\d+$/.test(pid) && reader.text(`/proc/${pid}/comm`) === "nomad")
    .some((pid) => reader.text(`/proc/${pid}/cmdline`)?.split("\0")[1] === "agent");
}
