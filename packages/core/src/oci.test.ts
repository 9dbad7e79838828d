import { expect, test } from "vitest";
import { limitsFromOci } from "./oci.ts";

const disk = { major: 8, minor: 0 };

test("each part of an OCI configuration has its limit", () => {
  const resources = {
    cpu: { shares: 2048, quota: 25_000, period: 50_000, burst: 1000, cpus: "0-1", realtimeRuntime: 950 },
    memory: { limit: 1000, reservation: 500, swap: 1500, swappiness: 0 },
    pids: { limit: -1 },
    blockIO: {
      weight: 300,
      throttleReadBpsDevice: [{ ...disk, rate: 9 }],
      throttleWriteIOPSDevice: [{ ...disk, rate: 0 }],
    },
    hugepageLimits: [{ pageSize: "2MB", limit: 0 }],
    network: {
      classID: 7,
      priorities: [
        { name: "lo", priority: 1 },
        { name: "eth0", priority: 2 },
      ],
    },
    rdma: { mlx5_0: { hcaHandles: 3 } },
    devices: [
      { allow: false, access: "rwm" },
      { allow: true, type: "c", major: 1, minor: -1, access: "r" },
    ],
    unified: { "memory.high": "900", "cpuset.mems": "0" },
  };
  expect(limitsFromOci(resources)).toEqual({
    cpu: { weight: 200, quota: 0.5, periodMicros: 50_000, burstMicros: 1000 },
    cpuset: { cpus: "0-1", mems: "0" },
    memory: { maxBytes: 1000, lowBytes: 500, swapBytes: 500 },
    pids: { max: "max" },
    io: { weight: 300, devices: [{ ...disk, readBytesPerSecond: 9, writeOpsPerSecond: "max" }] },
    hugetlb: { "2MB": 0 },
    rdma: { mlx5_0: { handles: 3 } },
    files: {
      "cpu.rt_runtime_us": "950",
      "memory.swappiness": "0",
      "net_cls.classid": "7",
      "net_prio.ifpriomap": "lo 1\neth0 2",
      "memory.high": "900",
    },
    devices: [
      { allow: false, type: "a", major: "*", minor: "*", access: "rwm" },
      { allow: true, type: "c", major: 1, minor: "*", access: "r" },
    ],
  });
});

test("zeros set nothing", () => {
  expect(limitsFromOci({ cpu: { shares: 0, quota: 0, cpus: "" }, memory: { limit: 0, swap: 0 }, devices: [] })).toEqual(
    {},
  );
});

test.each([
  [{ memory: { limits: 1 } }, "resources.memory.limits"],
  [{ memory: { limit: "1G" } }, "resources.memory.limit"],
  [{ memory: { limit: 9, swap: 5 } }, "resources.memory.swap"],
  [{ memory: { checkBeforeUpdate: true } }, "checkBeforeUpdate"],
  [{ unified: { "cgroup.procs": "1" } }, "cgroup.procs"],
  [{ hugepageLimits: [{ pageSize: "big", limit: 1 }] }, "huge page size"],
])("%j is refused by name", (resources, name) => {
  expect(() => limitsFromOci(resources)).toThrow(name);
});
