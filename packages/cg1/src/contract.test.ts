import { runContract } from "@cgwarden/contract";
import { createFakeKernel } from "@cgwarden/fake-fs";
import { detectCgroups } from "@cgwarden/fingerprint";
import { describe, test } from "vitest";
import { cg1 } from "./index.ts";

const mounts = (...sets) => [
  { path: "/sys/fs/cgroup", type: "tmpfs" },
  ...sets.map((set) => ({ path: `/sys/fs/cgroup/${set.split(",")[0]}`, type: "cgroup", options: set.split(",") })),
];
const HOSTS = [
  ...["v1", "hybrid", "split", "comount", "devcgroup1", "systemd-hybrid", "systemd-v1"].map((layout) => [
    layout,
    { layout },
  ]),
  ["Linux 4.19", { layout: "v1", version: "4.19" }],
  ["Linux 5.10", { layout: "v1", version: "5.10" }],
  ["sparse cores", { layout: "v1", cpus: "1,4-5,9", memoryNodes: "0,2" }],
  ["no swap accounting", { layout: "v1", swapAccounting: false }],
  [
    "a noprefix cpuset",
    { layout: mounts("cpuset,noprefix", "cpu,cpuacct", "memory", "freezer", "pids", "devices", "blkio") },
  ],
  ["cpuset beside cpu", { layout: mounts("cpu,cpuacct,cpuset", "memory", "freezer", "pids", "devices", "blkio") }],
];

describe.each(HOSTS)("%s", (_, options) => {
  runContract(test, {
    kernel: () => createFakeKernel(options),
    managed: true,
    open: (tree) => cg1.open({ ...tree, host: detectCgroups(tree.ports.files) }),
  });
});
