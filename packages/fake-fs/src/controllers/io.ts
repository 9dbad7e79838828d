import { type Cgroup, defineState } from "../cgroup.ts";
import { fail } from "../errno.ts";
import { least, parseUnsigned, scanUnsigned, U32_MAX, U64_MAX } from "../parse.ts";
import { ownUsage, usageOf } from "../usage.ts";
import type { ControlFile, Controller } from "./file.ts";

const UNLIMITED = { rbps: U64_MAX, wbps: U64_MAX, riops: U32_MAX, wiops: U32_MAX };
type Key = keyof typeof UNLIMITED;
const KEYS = Object.keys(UNLIMITED) as Key[];

const stateOf = defineState("io", (cgroup) => ({
  weight: cgroup.isV2 ? 100n : 500n,
  disks: new Map<string, Record<Key, bigint>>(),
}));

function parseDisk(cgroup: Cgroup, text: string): [disk: string, rest: string] {
  const [, major, minor, rest = ""] = /^\s*(\d+):\s*(\d+)\s+(.*)$/s.exec(text) ?? fail("EINVAL");
  const disk = `${Number(major)}:${Number(minor)}`;
  return cgroup.machine.disks.includes(disk) ? [disk, rest] : fail("ENODEV");
}

function setLimits(cgroup: Cgroup, disk: string, limits: Partial<Record<Key, bigint>>): void {
  const { disks } = stateOf(cgroup);
  disks.set(disk, { ...UNLIMITED, ...disks.get(disk), ...limits });
}

function writeMax(cgroup: Cgroup, text: string): void {
  const [disk, rest] = parseDisk(cgroup, text);
  const limits: Partial<Record<Key, bigint>> = {};
  for (const token of rest.split(/\s+/).filter(Boolean)) {
    const [, name, digits = ""] = /^(.*?)=(.*)$/.exec(token) ?? fail("EINVAL");
    const value = digits === "max" ? U64_MAX : (scanUnsigned(digits) ?? fail("EINVAL"));
    if (value === 0n) fail("ERANGE");
    const key = KEYS.find((each) => each === name);
    if (!key || value === 1n) fail("EINVAL");
    limits[key] = least(value, UNLIMITED[key]);
  }
  setLimits(cgroup, disk, limits);
}

function readMax(cgroup: Cgroup): string[] {
  return [...stateOf(cgroup).disks].flatMap(([disk, limits]) => {
    if (KEYS.every((key) => limits[key] === UNLIMITED[key])) return [];
    return `${disk} ${KEYS.map((key) => `${key}=${limits[key] === UNLIMITED[key] ? "max" : limits[key]}`).join(" ")}`;
  });
}

function writeWeight(cgroup: Cgroup, text: string): void {
  if (text.includes(":")) {
    // A weight for one disk needs the cost model, which is off until an administrator sets it up.
    parseDisk(cgroup, text);
    fail("EOPNOTSUPP");
  }
  const weight = scanUnsigned(text.replace(/^default/, "")) ?? fail("EINVAL");
  const truncated = weight & U32_MAX;
  stateOf(cgroup).weight = truncated < 1n || truncated > 10_000n ? fail("EINVAL") : truncated;
}

function readStat(cgroup: Cgroup): string[] {
  const { readBytes, writeBytes, readOps, writeOps } = usageOf(cgroup);
  if (readOps + writeOps === 0) return [];
  const [disk] = cgroup.machine.disks;
  return [`${disk} rbytes=${readBytes} wbytes=${writeBytes} rios=${readOps} wios=${writeOps} dbytes=0 dios=0`];
}

function throttle(key: Key): ControlFile {
  return {
    read: (cgroup) =>
      [...stateOf(cgroup).disks].flatMap(([disk, limits]) =>
        limits[key] === UNLIMITED[key] ? [] : `${disk} ${limits[key]}`,
      ),
    write(cgroup, text) {
      const [disk, rest] = parseDisk(cgroup, text);
      const value = scanUnsigned(rest) ?? fail("EINVAL");
      // Old kernels keep the low 32 bits of a count of operations.
      const cut = cgroup.machine.profile.since(6, 1) ? least : (wanted: bigint, most: bigint) => wanted & most;
      setLimits(cgroup, disk, { [key]: cut(value || U64_MAX, UNLIMITED[key]) });
    },
  };
}

function serviced(unit: "Bytes" | "Ops", recursive: boolean): ControlFile {
  return {
    read(cgroup) {
      const [read = 0, write = 0] = ([`read${unit}`, `write${unit}`] as const).map((counter) =>
        recursive ? usageOf(cgroup)[counter] : ownUsage(cgroup, counter),
      );
      const total = read + write;
      const rows = { Read: read, Write: write, Sync: total, Async: 0, Discard: 0, Total: total };
      const lines = Object.entries(rows).map(([name, value]) => `${cgroup.machine.disks[0]} ${name} ${value}`);
      return [...(total > 0 ? lines : []), `Total ${total}`];
    },
  };
}

export const io: Controller = {
  v1: {
    "blkio.throttle.read_bps_device": throttle("rbps"),
    "blkio.throttle.write_bps_device": throttle("wbps"),
    "blkio.throttle.read_iops_device": throttle("riops"),
    "blkio.throttle.write_iops_device": throttle("wiops"),
    "blkio.throttle.io_service_bytes": serviced("Bytes", false),
    "blkio.throttle.io_service_bytes_recursive": serviced("Bytes", true),
    "blkio.throttle.io_serviced": serviced("Ops", false),
    "blkio.throttle.io_serviced_recursive": serviced("Ops", true),
    "blkio.weight": {
      // It left with the CFQ scheduler.
      when: (machine) => !machine.profile.since(5, 0),
      read: (cgroup) => stateOf(cgroup).weight,
      write(cgroup, text) {
        const weight = parseUnsigned(text);
        stateOf(cgroup).weight = weight < 10n || weight > 1000n ? fail("ERANGE") : weight;
      },
    },
  },
  v2: {
    "io.max": { only: "child", read: readMax, write: writeMax },
    "io.weight": { only: "child", read: (cgroup) => `default ${stateOf(cgroup).weight}`, write: writeWeight },
    "io.stat": { read: readStat },
  },
};
