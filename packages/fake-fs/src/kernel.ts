import { posix } from "node:path";
import { InvalidInputError, type Membership, parseCpuSet } from "@cgwarden/core";
import { isSubset } from "@cgwarden/core/util";
import { attachedTo } from "./bpf/attachments.ts";
import { ProgramTable } from "./bpf/calls.ts";
import type { Cgroup } from "./cgroup.ts";
import { Client, type Services } from "./client.ts";
import { hotplug } from "./controllers/cpuset.ts";
import { checkRoomForFork } from "./controllers/pids.ts";
import { fail, systemCall } from "./errno.ts";
import { Gate } from "./gate.ts";
import { DELEGATED_FILES } from "./host/file-calls.ts";
import { Paths } from "./host/paths.ts";
import { isUnder } from "./host/process-files.ts";
import { LockTable } from "./locks.ts";
import { Machine } from "./machine.ts";
import { Process } from "./process.ts";
import { handleOf } from "./process-handle.ts";
import { provideCgroup } from "./tree.ts";
import type { ClientOptions, FakeClient, FakeKernel, FakeKernelOptions, SpawnOptions } from "./types.ts";

/** The cgroups that systemd gives a unit: it tracks it on v2 and `name=systemd`, and counts its memory and tasks. */
function unitCgroups(machine: Machine, unit: string): Cgroup[] {
  const counted = ["memory", "pids"];
  return machine.hierarchies
    .filter(({ id, controllers }) => id === 0 || controllers.length === 0 || counted.includes(controllers.join()))
    .map(({ root }) => provideCgroup(root, unit, counted));
}

function startInit(machine: Machine): Process {
  if (machine.systemd)
    return new Process(machine, undefined, { command: "systemd" }, unitCgroups(machine, "init.scope"));
  const homes = machine.mounts.flatMap(({ hierarchy, root }) => (hierarchy ? provideCgroup(hierarchy.root, root) : []));
  return new Process(machine, undefined, { command: "init" }, homes);
}

/** A Linux kernel in memory, as far as cgroups go. It touches nothing on the real machine. */
export function createFakeKernel(options: FakeKernelOptions = {}): FakeKernel {
  const machine = new Machine(options);
  const paths = new Paths(machine, options.files ?? {});
  const gate = new Gate(machine);
  const services: Services = { paths, gate, locks: new LockTable(), programs: new ProgramTable() };
  const init = startInit(machine);
  const infrastructure = new WeakSet([init]);
  const service = machine.systemd ? unitCgroups(machine, "system.slice/test.service") : [];

  function cgroupAt(directory: string): Cgroup {
    return systemCall("open", directory, () => {
      const entry = paths.get(directory, init);
      return entry.kind === "cgroup" ? entry.cgroup : fail("ENOTDIR");
    });
  }

  function start({ cgroup, ...rest }: SpawnOptions): Process {
    const directories = directoriesOf(cgroup);
    const destinations = directories.map(cgroupAt);
    return systemCall("spawn", directories.join(" "), () => {
      // CLONE_INTO_CGROUP is a fork, which pids.max can refuse. A v1 process moves in, which it cannot.
      for (const destination of destinations) if (destination.isV2) checkRoomForFork(destination);
      const inherited = service.filter((home) => !destinations.some(({ hierarchy }) => hierarchy === home.hierarchy));
      return new Process(machine, init, rest, [...destinations, ...inherited]);
    });
  }

  function connect({ uid, cgroup, cgroupNamespace, readOnly = false }: ClientOptions = {}): FakeClient {
    const process = start({ uid, cgroup, command: "node" });
    infrastructure.add(process);
    process.readOnlyMounts = readOnly;
    if (cgroupNamespace) process.namespace = new Map(machine.hierarchies.map((each) => [each, process.cgroupIn(each)]));
    const client = new Client(services, process);
    return {
      ports: client.ports,
      process: handleOf(process, paths),
      crash: () => client.crash(),
      crashAfterWrites: (count) => client.crashAfterWrites(count),
    };
  }

  return {
    ports: connect().ports,
    clock: machine.clock,
    writes: gate.writes,
    connect,
    spawn: (spawnOptions = {}) => handleOf(start(spawnOptions), paths),
    process(pid) {
      const process = machine.processes.get(pid);
      return process && handleOf(process, paths);
    },
    processes: () =>
      [...machine.processes.values()].flatMap((process) =>
        infrastructure.has(process) ? [] : handleOf(process, paths),
      ),
    delegate(directory, uid) {
      const mount = machine.mounts.findLast(({ path }) => isUnder(directory, path));
      if (mount?.hierarchy !== machine.unified)
        throw new InvalidInputError("directory", directory, "it is not on cgroup v2");
      const path = posix.join(mount.root, posix.relative(mount.path, directory));
      const cgroup = systemCall("mkdir", directory, () => provideCgroup(machine.unified.root, path));
      for (const name of [".", ...DELEGATED_FILES]) cgroup.owners.set(name, uid);
    },
    inject: (fault) => gate.inject(fault),
    beforeOperation(listener) {
      gate.listeners.add(listener);
      return () => void gate.listeners.delete(listener);
    },
    devicePrograms: (directory) => attachedTo(cgroupAt(directory)).programs.map(({ name }) => name),
    setOnlineCpus(list) {
      const cpus = parseCpuSet(list);
      if (cpus.length === 0 || !isSubset(cpus, machine.possibleCpus)) {
        throw new InvalidInputError("CPU list", list, "it must name one or more of the machine's CPUs");
      }
      hotplug(machine, cpus);
    },
    clearWrites() {
      gate.writes.length = 0;
    },
  };
}

function directoriesOf(cgroup: Membership | string | undefined): readonly string[] {
  if (cgroup === undefined) return [];
  if (typeof cgroup === "string") return [cgroup];
  return cgroup.version === 2 ? [cgroup.directory] : cgroup.directories;
}
