import type { KernelVersion } from "./types.ts";

/** What differs between the kernels that the fake imitates. */
export interface Profile {
  readonly release: string;
  /** Whether the kernel is at least `major.minor`. */
  since(major: number, minor: number): boolean;
  /** Controllers that cannot be mounted on v1. */
  readonly withoutV1: readonly string[];
  readonly withoutV2: readonly string[];
}

export const KERNEL_VERSIONS: readonly KernelVersion[] = ["4.19", "5.10", "6.1", "6.12"];

/** In the kernel's order, by their v2 names. */
export const CONTROLLERS: readonly string[] =
  "cpuset cpu cpuacct io memory devices freezer net_cls perf_event net_prio hugetlb pids rdma misc".split(" ");

export const v1Name = (controller: string): string => (controller === "io" ? "blkio" : controller);
export const v2Name = (controller: string): string => (controller === "blkio" ? "io" : controller);

export function profileOf(version: KernelVersion): Profile {
  const [ownMajor = 0, ownMinor = 0] = version.split(".").map(Number);
  const since = (major: number, minor: number): boolean => (ownMajor - major || ownMinor - minor) >= 0;
  const missing = since(5, 13) ? [] : ["misc"];
  return {
    release: `${version}.0-fake`,
    since,
    withoutV1: [...missing, ...(since(6, 12) ? ["cpuset", "memory"] : [])],
    withoutV2: [
      ...missing,
      ...["cpuacct", "devices", "freezer", "net_cls", "net_prio"],
      ...(since(5, 6) ? [] : ["cpuset", "hugetlb"]),
    ],
  };
}
