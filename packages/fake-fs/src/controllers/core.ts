import { type Cgroup, defineState } from "../cgroup.ts";
import { fail } from "../errno.ts";
import { parseSigned, parseUnsigned } from "../parse.ts";
import type { Process } from "../process.ts";
import { CONTROLLERS } from "../profile.ts";
import { usageOf } from "../usage.ts";
import { readCpuStat } from "./cpu.ts";
import { checkCanEnable, makeThreaded, typeOf } from "./domains.ts";
import { type ControlFile, type Controller, keyed, since } from "./file.ts";
import { isFrozen, requestFreeze } from "./freezer.ts";
import { listProcesses, listThreads, moveProcess } from "./membership.ts";

const INT_MAX = 2 ** 31 - 1;

const boundsOf = defineState("bounds", () => ({ depth: INT_MAX, descendants: INT_MAX }));

type Flag = "cloneChildren" | "notifyOnRelease";
export const flagsOf: (cgroup: Cgroup) => Record<Flag, boolean> = defineState("flags", ({ parent, hierarchy }) =>
  parent
    ? { ...flagsOf(parent) }
    : { cloneChildren: hierarchy.flags.includes("clone_children"), notifyOnRelease: false },
);

export function checkRoomForChild(parent: Cgroup): void {
  parent.lineage().forEach((ancestor, levelsUp) => {
    const { depth, descendants } = boundsOf(ancestor);
    if (levelsUp >= depth || (descendants < INT_MAX && ancestor.subtree().length > descendants)) fail("EAGAIN");
  });
}

/** perf_event is on everywhere in v2, and so is never listed. */
export const controllersOf = (cgroup: Cgroup): string[] =>
  cgroup.hierarchy.controllers.filter((name) => name !== "perf_event" && cgroup.has(name));

function writeSubtreeControl(cgroup: Cgroup, text: string, writer: Process): void {
  const { profile, disabledControllers } = cgroup.machine;
  const wanted = new Map<string, boolean>();
  for (const token of text.trim().split(" ").filter(Boolean)) {
    const name = token.slice(1);
    const known =
      CONTROLLERS.includes(name) && !profile.withoutV2.includes(name) && !disabledControllers.includes(name);
    if (!known || !/^[+-]/.test(token)) fail("EINVAL");
    wanted.set(name, token.startsWith("+"));
  }
  const changes = CONTROLLERS.filter((name) => wanted.get(name) === !cgroup.subtreeControl.has(name));
  const children = [...cgroup.children.values()];
  for (const name of changes) {
    if (wanted.get(name) && !controllersOf(cgroup).includes(name)) fail("ENOENT");
    if (!wanted.get(name) && children.some((child) => child.subtreeControl.has(name))) fail("EBUSY");
  }
  const enabled = changes.filter((name) => wanted.get(name));
  checkCanEnable(cgroup, enabled);
  for (const name of changes) {
    if (!cgroup.subtreeControl.delete(name)) cgroup.subtreeControl.add(name);
    for (const child of children) {
      child.states.delete(name);
      child.owners.set(name, writer.uid);
    }
  }
}

function bound(key: "depth" | "descendants"): ControlFile {
  return {
    read: (cgroup) => (boundsOf(cgroup)[key] === INT_MAX ? "max" : boundsOf(cgroup)[key]),
    write(cgroup, text) {
      const value = text.trim() === "max" ? INT_MAX : Number(parseSigned(text.trim(), 32));
      boundsOf(cgroup)[key] = value < 0 ? fail("ERANGE") : value;
    },
  };
}

function flag(key: Flag): ControlFile {
  return {
    read: (cgroup) => Number(flagsOf(cgroup)[key]),
    write(cgroup, text) {
      flagsOf(cgroup)[key] = parseUnsigned(text) !== 0n;
    },
  };
}

function pressure(resource: "cpu" | "memory" | "io"): ControlFile {
  return {
    when: (machine) => machine.pressure,
    read(cgroup) {
      const kinds = resource === "cpu" && !cgroup.machine.profile.since(5, 13) ? ["some"] : ["some", "full"];
      return kinds.map((kind) => `${kind} avg10=0.00 avg60=0.00 avg300=0.00 total=${usageOf(cgroup).stalledMicros}`);
    },
  };
}

function readEvents(cgroup: Cgroup): string[] {
  const frozen = cgroup.machine.profile.since(5, 2) ? Number(isFrozen(cgroup)) : undefined;
  return keyed({ populated: Number(cgroup.populated), frozen });
}

export const core: Controller = {
  v1: {
    "cgroup.procs": { read: listThreads, write: moveProcess },
    tasks: { read: listThreads, write: moveProcess },
    "cgroup.clone_children": flag("cloneChildren"),
    notify_on_release: flag("notifyOnRelease"),
    "cgroup.sane_behavior": { only: "root", read: () => 0 },
    release_agent: { only: "root", read: () => "" },
  },
  v2: {
    "cgroup.procs": { read: listProcesses, write: moveProcess },
    "cgroup.threads": { read: listThreads, write: (cgroup, text, writer) => moveProcess(cgroup, text, writer, true) },
    "cgroup.controllers": { read: (cgroup) => oneLine(controllersOf(cgroup)) },
    "cgroup.subtree_control": {
      read: (cgroup) => oneLine(CONTROLLERS.filter((name) => cgroup.subtreeControl.has(name))),
      write: writeSubtreeControl,
    },
    "cgroup.type": {
      only: "child",
      read: typeOf,
      write: (cgroup, text) => (text.trim() === "threaded" ? makeThreaded(cgroup) : fail("EINVAL")),
    },
    "cgroup.events": { only: "child", read: readEvents },
    "cgroup.max.depth": bound("depth"),
    "cgroup.max.descendants": bound("descendants"),
    "cgroup.stat": {
      read: (cgroup) => keyed({ nr_descendants: cgroup.subtree().length - 1, nr_dying_descendants: 0 }),
    },
    "cgroup.freeze": {
      only: "child",
      when: since(5, 2),
      read: (cgroup) => Number(cgroup.freezeRequested),
      write(cgroup, text) {
        const value = parseSigned(text.trim(), 32);
        if (value !== 0n && value !== 1n) fail("ERANGE");
        requestFreeze(cgroup, value === 1n);
      },
    },
    "cgroup.kill": {
      only: "child",
      when: since(5, 14),
      write(cgroup, text) {
        if (parseSigned(text.trim(), 32) !== 1n) fail("ERANGE");
        if (cgroup.isThreaded) fail("EOPNOTSUPP");
        for (const process of cgroup.allProcesses()) process.receive("SIGKILL");
      },
    },
    "cpu.stat": { read: readCpuStat },
    "cpu.pressure": pressure("cpu"),
    "memory.pressure": pressure("memory"),
    "io.pressure": pressure("io"),
  },
};

/** An empty list of controllers has no newline. */
function oneLine(names: readonly string[]): string[] {
  return names.length > 0 ? [names.join(" ")] : [];
}
