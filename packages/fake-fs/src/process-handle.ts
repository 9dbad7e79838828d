import { runDeviceProgram } from "@cgwarden/bpf";
import { effectivePrograms } from "./bpf/attachments.ts";
import { effectiveSet } from "./controllers/cpuset.ts";
import { accessBits, rulesAllow } from "./controllers/devices.ts";
import { charge, uncharge } from "./controllers/memory-charge.ts";
import { fail, systemCall } from "./errno.ts";
import type { Paths } from "./host/paths.ts";
import { commandOf } from "./host/process-files.ts";
import type { Process } from "./process.ts";
import { v2Name } from "./profile.ts";
import type { ExitStatus, FakeProcess, Usage } from "./types.ts";
import { addUsage } from "./usage.ts";

const handles = new WeakMap<Process, FakeProcess>();

function consume(process: Process, usage: Usage): void {
  const {
    userMicros = 0,
    systemMicros = 0,
    throttledMicros = 0,
    stalledMicros = 0,
    readBytes = 0,
    writeBytes = 0,
  } = usage;
  const counters = {
    ...{ userMicros, systemMicros, throttledMicros, stalledMicros, readBytes, writeBytes },
    throttledPeriods: Math.sign(throttledMicros),
    readOps: Math.sign(readBytes),
    writeOps: Math.sign(writeBytes),
  };
  for (const hierarchy of process.machine.hierarchies) {
    for (const [counter, amount] of Object.entries(counters)) {
      addUsage(process.cgroupIn(hierarchy), counter as keyof typeof counters, amount);
    }
  }
  if (stalledMicros) process.cgroupIn(process.machine.unified).changed();
  if (usage.cacheBytes) charge(process, "cacheBytes", usage.cacheBytes);
}

/** The face that a process shows to tests: the same object each time. */
export function handleOf(process: Process, paths: Paths): FakeProcess {
  const known = handles.get(process);
  if (known) return known;
  const { machine, pid } = process;
  const act = <T>(syscall: string, action: () => T): T =>
    systemCall(syscall, `${pid}`, () => {
      if (!process.running)
        throw new Error(`Process ${pid} cannot ${syscall}: it is ${process.frozen ? "frozen" : "dead or dying"}`);
      return action();
    });
  const handle: FakeProcess = {
    pid,
    uid: process.uid,
    command: commandOf(process),
    signals: process.signals,
    get alive() {
      return !process.status;
    },
    get frozen() {
      return process.frozen;
    },
    get status() {
      return process.status;
    },
    exited: new Promise<ExitStatus>((resolve) => {
      if (process.status) resolve(process.status);
      else process.own(() => resolve(process.status ?? {}));
    }),
    cpus: () => [...effectiveSet(process.governor("cpuset"), "cpus")],
    cgroup: (controller = "") => paths.directoryOf(process.cgroupIn(machine.hierarchyOf(v2Name(controller)))),
    fork: (options) => act("fork", () => handleOf(process.fork(options), paths)),
    exit: (code = 0) => process.exit(code),
    kill: (signal = "SIGKILL") => process.receive(signal),
    allocate: (bytes) =>
      act("allocate", () => (bytes < 0 ? uncharge(process, -bytes) : charge(process, "anonBytes", bytes))),
    consume: (usage) => act("consume", () => consume(process, usage)),
    openDevice: (type, major, minor, access = "r") =>
      systemCall("open", `${type} ${major}:${minor}`, () => {
        const programs = effectivePrograms(process.cgroupIn(machine.unified));
        if (!programs.every(({ code }) => runDeviceProgram(code, { type, major, minor, access }))) fail("EPERM");
        if (!rulesAllow(process.governor("devices"), { type, major, minor, bits: accessBits(access) })) fail("EPERM");
      }),
  };
  handles.set(process, handle);
  return handle;
}
