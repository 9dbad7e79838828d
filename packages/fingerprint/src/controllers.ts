import { type DetectedCgroups, isTrueRoot } from "./detect.ts";
import { type HostFiles, readText, readWords, systemFiles } from "./files.ts";

export type MissingReason = "disabled" | "other-version" | "hidden" | "not-delegated" | "not-mounted" | "not-built";

export interface MissingController {
  readonly controller: string;
  readonly reason: MissingReason;
  readonly problem: string;
  readonly remedy: string;
}

const WANTED = {
  1: ["cpu", "cpuacct", "cpuset", "memory", "pids", "blkio", "freezer", "devices"],
  2: ["cpu", "cpuset", "memory", "pids", "io"],
} as const;
const BUILD_OPTION: Readonly<Record<string, string>> = {
  cpu: "CGROUP_SCHED",
  cpuset: "CPUSETS",
  memory: "MEMCG",
  io: "BLK_CGROUP",
  blkio: "BLK_CGROUP",
  devices: "CGROUP_DEVICE",
};
/** A kernel may be built without the v1 half of these. */
const OPTIONAL_ON_V1 = ["memory", "cpuset"];
const BOOT_V2 = "boot with systemd.unified_cgroup_hierarchy=1 cgroup_no_v1=all, so that every controller is on v2";

/** The controllers that the chosen version can use. */
export function usableControllers({ version, unified, hierarchies }: DetectedCgroups): string[] {
  return (version === 2 && unified ? [unified] : hierarchies).flatMap(({ controllers }) => controllers).sort();
}

/** The controllers behind cgwarden's limits that the chosen version lacks, each with the cause and the way out. */
export function findMissingControllers(host: DetectedCgroups, files: HostFiles = systemFiles): MissingController[] {
  if (host.version === undefined) return [];
  const usable = usableControllers(host);
  const missing = WANTED[host.version].filter((name) => !usable.includes(name));
  if (missing.length === 0) return [];
  const kernel = readKernelControllers(files);
  return missing.map((controller) => {
    const [reason, cause, remedy] = explain(controller, host, kernel, files);
    return { controller, reason, problem: `the ${controller} controller ${cause}`, remedy };
  });
}

interface KernelControllers {
  /** `/proc/cgroups`, which uses v1's names. */
  readonly table: ReadonlyMap<string, { readonly onV1: boolean; readonly enabled: boolean }>;
  bootOption(name: string): string[];
  /** Whether the kernel is known to have been built without the controller's v1 half. */
  lacksV1(controller: string): boolean;
}

function readKernelControllers(files: HostFiles): KernelControllers {
  const rows = (readText(files, "/proc/cgroups") ?? "").matchAll(/^(\w+)\s+(\d+)\s+\d+\s+(\d)/gm);
  const commandLine = readWords(files, "/proc/cmdline");
  const table = new Map(
    [...rows].map(([, name = "", id, enabled]) => [name, { onV1: id !== "0", enabled: enabled !== "0" }]),
  );
  const config = readText(files, `/boot/config-${readText(files, "/proc/sys/kernel/osrelease")}`) ?? "";
  return {
    table,
    // Some kernels leave such a controller out of the table; others, such as Debian's 6.12, list it all the same.
    lacksV1: (name) =>
      OPTIONAL_ON_V1.includes(name) &&
      ((table.size > 0 && !table.has(name)) || config.includes(`# CONFIG_${BUILD_OPTION[name]}_V1 is not set`)),
    bootOption: (name) =>
      commandLine
        .filter((word) => word.startsWith(`${name}=`))
        .flatMap((word) => word.slice(name.length + 1).split(",")),
  };
}

function explain(
  controller: string,
  { version, unified, hierarchies }: DetectedCgroups,
  kernel: KernelControllers,
  files: HostFiles,
): [reason: MissingReason, cause: string, remedy: string] {
  const v1Name = controller === "io" ? "blkio" : controller;
  const v2Name = controller === "blkio" ? "io" : controller;
  const named = (option: string): boolean =>
    kernel.bootOption(option).some((name) => name === v1Name || name === v2Name);
  const row = kernel.table.get(v1Name);
  const option = `CONFIG_${BUILD_OPTION[controller] ?? `CGROUP_${controller.toUpperCase()}`}`;

  const holder = hierarchies.find(({ controllers }) => controllers.includes(v1Name));
  if (holder) {
    const onV2 = OPTIONAL_ON_V1.filter((name) => unified?.controllers.includes(name));
    const kernels = onV2.every(kernel.lacksV1) ? "because this kernel has" : "as happens when a kernel has";
    const why = `, while ${onV2.join(" and ")} stayed on v2, ${kernels} no v1 support for ${onV2.length > 1 ? "them" : "it"}`;
    return ["other-version", `is on cgroup v1 at ${holder.mountPoint}${onV2.length > 0 ? why : ""}`, BOOT_V2];
  }
  if (row?.enabled === false || named("cgroup_disable")) {
    const remedy = `take ${controller} out of cgroup_disable= on the kernel command line and reboot`;
    return [
      "disabled",
      "was switched off at boot",
      `${remedy} (on a Raspberry Pi, add cgroup_enable=${controller} to cmdline.txt)`,
    ];
  }
  if (row?.onV1) {
    const remedy = version === 1 ? "mount that hierarchy where this process can see it" : `unmount it, or ${BOOT_V2}`;
    return ["hidden", "is held by a v1 hierarchy that is hidden or not mounted here", remedy];
  }
  if (version === 2 && unified && !isTrueRoot(files, unified.mountPoint)) {
    const remedy = `on the host, add +${controller} to cgroup.subtree_control of each cgroup above it (with systemd, Delegate=yes)`;
    return ["not-delegated", `is not passed down to ${unified.mountPoint}`, remedy];
  }
  if (version === 2) return ["not-built", "is not in this kernel's cgroup v2", `use a kernel built with ${option}`];
  if (named("cgroup_no_v1") || kernel.bootOption("cgroup_no_v1").includes("all")) {
    return ["other-version", "is kept off v1 by cgroup_no_v1=", `remove that boot option, or ${BOOT_V2}`];
  }
  if (kernel.lacksV1(controller)) return ["other-version", `has no v1 support in this kernel (${option}_V1)`, BOOT_V2];
  if (row) {
    const path = `/sys/fs/cgroup/${controller}`;
    const mount = `mkdir -p ${path} && mount -t cgroup -o ${controller} cgroup ${path}`;
    if (!OPTIONAL_ON_V1.includes(controller)) return ["not-mounted", "is not mounted", mount];
    const cause = `is not mounted, or has no v1 support in this kernel (${option}_V1)`;
    return ["not-mounted", cause, `try ${mount}; if that fails, ${BOOT_V2}`];
  }
  return ["not-built", "is not in this kernel", `use a kernel built with ${option}`];
}
