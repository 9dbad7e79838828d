import { expect, test } from "vitest";
import { fingerprintHost, nodeAttributes } from "./index.ts";

const CPUS = "/sys/devices/system/cpu";
const NODES = "/sys/devices/system/node";

function hostWith(texts) {
  return fingerprintHost({
    read(path) {
      if (path in texts) return `${texts[path]}\n`;
      throw Object.assign(new Error(path), { code: "ENOENT" });
    },
    listDirectories: (path) => (path === NODES ? ["node0", "node8", "power"] : []),
    exists: (path) => path in texts,
    isWritable: () => false,
  });
}

test("a virtual machine gets Nomad's attributes, with its speed from cpuinfo", () => {
  const host = hostWith({
    [`${CPUS}/online`]: "0-1",
    "/proc/cpuinfo": "processor\t: 0\ncpu family\t: 6\nmodel\t\t: 85\nmodel name\t: Big Chip\ncpu MHz\t\t: 2499.998",
    "/proc/meminfo": "MemTotal:        2048 kB\nSwapTotal:  0 kB",
    "/proc/sys/kernel/arch": "x86_64",
    "/proc/sys/kernel/hostname": "node1",
    "/proc/sys/kernel/osrelease": "6.1.0-9",
    "/proc/sys/kernel/ostype": "Linux",
    "/etc/os-release": 'VERSION_ID="9.4"\nID_LIKE=fedora\nID="rhel"',
  });
  expect(nodeAttributes(host)).toEqual({
    "cpu.arch": "amd64",
    "cpu.frequency": "2499",
    "cpu.modelname": "Big Chip",
    "cpu.numcores": "2",
    "cpu.reservablecores": "0",
    "cpu.totalcompute": "4998",
    "cpu.usablecompute": "4998",
    "kernel.arch": "x86_64",
    "kernel.name": "linux",
    "kernel.version": "6.1.0-9",
    "memory.totalbytes": "2097152",
    "numa.node.count": "1",
    "numa.node0.cores": "0-1",
    "os.name": "redhat",
    "os.signals": expect.stringContaining("SIGTERM,"),
    "os.version": "9.4",
    "unique.hostname": "node1",
  });
  expect(nodeAttributes(host, { totalMhz: 9000, reservedMhz: 500, reservableCores: 1 })).toMatchObject({
    "cpu.totalcompute": "9000",
    "cpu.usablecompute": "8500",
    "cpu.reservablecores": "1",
  });
});

test("an arm64 host that shows no speed is assumed to have one, and says so", () => {
  const host = hostWith({
    "/proc/cpuinfo": "processor\t: 0\nBogoMIPS\t: 50.00\nCPU part\t: 0xd0c\n\nprocessor\t: 1",
    "/proc/sys/kernel/arch": "aarch64",
    [`${CPUS}/cpu0/acpi_cppc/nominal_freq`]: "0",
  });
  expect(host.cpu).toMatchObject({ model: null, totalMhz: 4000, speedSource: "assumed" });
  expect(nodeAttributes(host)["cpu.arch"]).toBe("arm64");
  expect(nodeAttributes(host)).not.toHaveProperty(["cpu.modelname"]);
});

test("the rated speed wins over the turbo and the current one, and slow cores are counted apart", () => {
  const host = hostWith({
    [`${CPUS}/online`]: "0-2",
    "/proc/cpuinfo": "cpu MHz : 400.0",
    [`${CPUS}/cpu0/cpufreq/base_frequency`]: "3000000",
    [`${CPUS}/cpu0/cpufreq/cpuinfo_max_freq`]: "5000000",
    [`${CPUS}/cpu2/cpufreq/cpuinfo_max_freq`]: "1800000",
  });
  expect(host.cpu.cores.map(({ mhz }) => mhz)).toEqual([3000, 3000, 1800]);
  expect(nodeAttributes(host)).toMatchObject({ "cpu.numcores.efficiency": "1", "cpu.frequency.performance": "3000" });
});

test("core and NUMA ids may be sparse", () => {
  const host = hostWith({
    [`${CPUS}/online`]: "0,16-17",
    [`${NODES}/node0/cpulist`]: "0-1",
    [`${NODES}/node8/cpulist`]: "16-17",
    [`${CPUS}/cpu17/topology/physical_package_id`]: "1",
    [`${CPUS}/cpu17/topology/thread_siblings_list`]: "16-17",
  });
  expect(host.cpu.cores.at(-1)).toMatchObject({ id: 17, numaNode: 8, socket: 1, physicalCore: 16 });
  expect(nodeAttributes(host)).toMatchObject({
    "numa.node.count": "2",
    "numa.node0.cores": "0",
    "numa.node8.cores": "16-17",
  });
});

test("without procfs or sysfs there are still cores, memory and a name", () => {
  const host = hostWith({});
  expect(Math.min(host.cpu.cores.length, host.memory.totalBytes, host.hostname.length)).toBeGreaterThan(0);
  expect(JSON.parse(JSON.stringify(host))).toEqual(host);
});
