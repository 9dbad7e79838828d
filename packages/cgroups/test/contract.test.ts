import { createFakeKernel } from "@cgwarden/fake-fs";
import { describe, test } from "vitest";
import { runContract } from "../src/contract/index.ts";

const LAYOUTS = [
  "v2",
  "v1",
  "hybrid",
  "split",
  "stacked",
  "comount",
  "devcgroup1",
  "devcgroup2",
  "systemd",
  "systemd-hybrid",
  "systemd-v1",
];
const mounts = (...sets) => [
  { path: "/sys/fs/cgroup", type: "tmpfs" },
  ...sets.map((set) => ({ path: `/sys/fs/cgroup/${set.split(",")[0]}`, type: "cgroup", options: set.split(",") })),
];
const HOSTS = [
  ...LAYOUTS.map((layout) => [layout, { layout }]),
  ["v2 on Linux 5.10", { layout: "v2", version: "5.10" }],
  ["v2 on Linux 6.12", { layout: "v2", version: "6.12" }],
  ["v1 on Linux 4.19", { layout: "v1", version: "4.19" }],
  ["v2 with sparse cores", { layout: "v2", cpus: "1,4-5,9", memoryNodes: "0,2" }],
  ["v1 with sparse cores", { layout: "v1", cpus: "1,4-5,9", memoryNodes: "0,2" }],
  ["v1 without swap accounting", { layout: "v1", swapAccounting: false }],
  [
    "v1 with a noprefix cpuset",
    { layout: mounts("cpuset,noprefix", "cpu,cpuacct", "memory", "freezer", "pids", "devices", "blkio") },
  ],
  [
    "v1 with cpuset beside cpu",
    { layout: mounts("cpu,cpuacct,cpuset", "memory", "freezer", "pids", "devices", "blkio") },
  ],
];

describe.each(HOSTS)("%s", (_, options) => {
  runContract(test, { kernel: () => createFakeKernel(options) });
});
