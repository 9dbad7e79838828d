// The files of procfs and sysfs that describe the machine as a whole.
import { formatCpuSet } from "@cgwarden/core";
import type { Machine } from "../machine.ts";
import { CONTROLLERS, v1Name } from "../profile.ts";
import { usageOf } from "../usage.ts";

export type FileTable = Map<string, () => string>;

const MEGAHERTZ = 2000;

function cgroups(machine: Machine): string {
  const { withoutV1, withoutV2 } = machine.profile;
  const rows = CONTROLLERS.filter((name) => !(withoutV1.includes(name) && withoutV2.includes(name))).map((name) => {
    const { id, root } = machine.hierarchyOf(name);
    return `${v1Name(name)}\t${id}\t${root.subtree().length}\t${Number(!machine.disabledControllers.includes(name))}`;
  });
  return ["#subsys_name\thierarchy\tnum_cgroups\tenabled", ...rows].join("\n");
}

function meminfo(machine: Machine): string {
  const { anonBytes, cacheBytes, swapBytes } = usageOf(machine.hierarchyOf("memory").root);
  const bytes = {
    MemTotal: machine.memoryBytes,
    MemFree: machine.memoryBytes - anonBytes - cacheBytes,
    MemAvailable: machine.memoryBytes - anonBytes,
    Cached: cacheBytes,
    SwapTotal: machine.swapBytes,
    SwapFree: machine.swapBytes - swapBytes,
    Hugepagesize: 2 ** 21,
  };
  return Object.entries(bytes)
    .map(([key, value]) => `${`${key}:`.padEnd(16)}${`${Math.floor(value / 1024)}`.padStart(8)} kB`)
    .join("\n");
}

function swaps({ swapBytes }: Machine): string {
  const header = "Filename\t\t\t\tType\t\tSize\t\tUsed\t\tPriority";
  return swapBytes > 0 ? `${header}\n/swapfile\t\t\t\tfile\t\t${Math.floor(swapBytes / 1024)}\t\t0\t\t-2` : header;
}

function cpuinfo({ onlineCpus }: Machine): string {
  const describe = (id: number): string =>
    `processor\t: ${id}\nmodel name\t: Fake CPU\ncpu MHz\t\t: ${MEGAHERTZ}.000\nphysical id\t: 0\ncore id\t\t: ${id}\n`;
  return onlineCpus.map(describe).join("\n");
}

function topology(machine: Machine): Record<string, () => string> {
  const { possibleCpus, memoryNodes } = machine;
  const files: Record<string, () => string> = {};
  for (const id of possibleCpus) {
    const cpu = `/sys/devices/system/cpu/cpu${id}`;
    files[`${cpu}/topology/core_id`] = () => `${id}`;
    files[`${cpu}/topology/physical_package_id`] = () => "0";
    files[`${cpu}/topology/thread_siblings_list`] = () => `${id}`;
    files[`${cpu}/cpufreq/cpuinfo_max_freq`] = () => `${MEGAHERTZ * 1000}`;
  }
  const perNode = Math.ceil(possibleCpus.length / memoryNodes.length);
  memoryNodes.forEach((node, index) => {
    const cpus = possibleCpus.slice(index * perNode, (index + 1) * perNode);
    files[`/sys/devices/system/node/node${node}/cpulist`] = () => formatCpuSet(cpus);
  });
  for (const state of ["possible", "present", "online"]) {
    files[`/sys/devices/system/cpu/${state}`] = () =>
      formatCpuSet(state === "online" ? machine.onlineCpus : possibleCpus);
    files[`/sys/devices/system/node/${state.replace("present", "has_memory")}`] = () => formatCpuSet(memoryNodes);
  }
  return files;
}

export function machineFiles(machine: Machine): FileTable {
  const disabled = machine.disabledControllers.map((name) => ` cgroup_disable=${name}`).join("");
  const idle = (): string => "some avg10=0.00 avg60=0.00 avg300=0.00 total=0";
  const files: Record<string, () => string> = {
    "/proc/cgroups": () => cgroups(machine),
    "/proc/cmdline": () => `root=/dev/sda1 ro${disabled}${machine.swapAccounting ? "" : " swapaccount=0"}`,
    "/proc/cpuinfo": () => cpuinfo(machine),
    "/proc/filesystems": () => "nodev\tsysfs\nnodev\ttmpfs\nnodev\tproc\nnodev\tcgroup\nnodev\tcgroup2\n\text4",
    "/proc/meminfo": () => meminfo(machine),
    "/proc/swaps": () => swaps(machine),
    "/proc/uptime": () => `${((machine.clock.now() - machine.bootTime) / 1000).toFixed(2)} 0.00`,
    "/proc/sys/kernel/arch": () => "x86_64",
    "/proc/sys/kernel/hostname": () => "fake",
    "/proc/sys/kernel/osrelease": () => machine.profile.release,
    "/proc/sys/kernel/ostype": () => "Linux",
    "/proc/sys/kernel/pid_max": () => "4194304",
    "/proc/sys/kernel/random/boot_id": () => "00000000-0000-4000-8000-000000000000",
    "/sys/kernel/cgroup/delegate": () => "cgroup.procs\ncgroup.threads\ncgroup.subtree_control",
    "/sys/kernel/cgroup/features": () => "nsdelegate",
    "/sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages": () => "0",
    ...topology(machine),
    ...Object.fromEntries(machine.disks.map((disk) => [`/sys/dev/block/${disk}/dev`, () => disk])),
    ...(machine.pressure && { "/proc/pressure/cpu": idle, "/proc/pressure/memory": idle, "/proc/pressure/io": idle }),
  };
  return new Map(Object.entries(files).map(([path, text]) => [path, () => `${text()}\n`]));
}
