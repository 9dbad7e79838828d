import type { FakeLayout, FakeMount } from "../types.ts";

const ROOT = "/sys/fs/cgroup";
const SINGLES = ["cpuset", "memory", "devices", "freezer", "blkio", "pids", "hugetlb", "perf_event"];
const UNIFIED: FakeMount = { path: `${ROOT}/unified`, type: "cgroup2" };

function perController(sets: readonly string[], readOnly = false): FakeMount[] {
  return [
    { path: ROOT, type: "tmpfs", readOnly },
    ...[...sets, ...SINGLES].map(
      (set): FakeMount => ({ path: `${ROOT}/${set}`, type: "cgroup", options: set.split(",") }),
    ),
    { path: `${ROOT}/systemd`, type: "cgroup", options: ["name=systemd"] },
  ];
}

const PAIRS = ["cpu,cpuacct", "net_cls,net_prio"];

export const LAYOUTS: Readonly<Record<FakeLayout, readonly FakeMount[]>> = {
  v2: [{ path: ROOT, type: "cgroup2" }],
  v1: perController(PAIRS),
  hybrid: [...perController(PAIRS), UNIFIED],
  split: [...perController(["cpu", "cpuacct"]), UNIFIED],
  stacked: [
    { path: ROOT, type: "tmpfs" },
    { path: ROOT, type: "cgroup2" },
  ],
  comount: [{ path: ROOT, type: "cgroup" }],
  devcgroup1: [{ path: "/dev/cgroup", type: "cgroup" }],
  devcgroup2: [{ path: "/dev/cgroup", type: "cgroup2" }],
  none: [],
  systemd: [{ path: ROOT, type: "cgroup2", options: ["nsdelegate", "memory_recursiveprot"] }],
  "systemd-hybrid": [...perController(PAIRS, true), { ...UNIFIED, options: ["nsdelegate"] }],
  "systemd-v1": perController(PAIRS, true),
};
