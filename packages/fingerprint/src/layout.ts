import { type Mount, parseMountinfo } from "./mountinfo.ts";
import { isWithin } from "./paths.ts";

export type LayoutName = "v2" | "v1" | "hybrid" | "none";

/** What a mount table alone says about cgroups. */
export interface CgroupLayout {
  readonly layout: LayoutName;
  /** Where cgroup2 is mounted. */
  readonly unified: string | null;
  /** The mount point of each v1 controller. */
  readonly controllers: Readonly<Record<string, string>>;
  /** Cgroup mounts that no path leads to, and other hidden mounts where a cgroup mount now shows. */
  readonly hidden: readonly HiddenMount[];
}

export interface HiddenMount {
  readonly mountPoint: string;
  readonly type: string;
  /** The v1 controllers that it still holds. */
  readonly controllers: readonly string[];
}

export const USUAL_MOUNT_POINT = "/sys/fs/cgroup";

// Super options mix these with flags, of which kernels keep adding more. No controller will be added to v1.
const V1_CONTROLLERS = new Set(
  "blkio cpu cpuacct cpuset debug devices dmem freezer hugetlb memory misc net_cls net_prio perf_event pids rdma".split(
    " ",
  ),
);

export function resolveLayout(mountinfo: string): CgroupLayout {
  return layoutOf(parseMountinfo(mountinfo));
}

export function layoutOf(mounts: readonly Mount[]): CgroupLayout {
  const { unified, hierarchies } = chooseMounts(mounts);
  const controllers = hierarchies.flatMap((mount) =>
    controllersOf(mount).map((name) => [name, mount.mountPoint] as const),
  );
  const inUse = new Set([unified, ...hierarchies].map((mount) => mount?.mountPoint));
  const hidden = mounts
    .filter((mount) => !mount.visible)
    .filter((mount) => mount.type === "cgroup2" || controllersOf(mount).length > 0 || inUse.has(mount.mountPoint))
    .toSorted(byPreference);
  const withV1 = unified ? "hybrid" : "v1";
  const withoutV1 = unified ? "v2" : "none";
  return {
    layout: hierarchies.length > 0 ? withV1 : withoutV1,
    unified: unified?.mountPoint ?? null,
    controllers: Object.fromEntries(controllers.sort(([a], [b]) => compareText(a, b))),
    hidden: hidden.map((mount) => ({
      mountPoint: mount.mountPoint,
      type: mount.type,
      controllers: controllersOf(mount),
    })),
  };
}

/** One visible mount of each hierarchy. */
export function chooseMounts(mounts: readonly Mount[]): { unified: Mount | undefined; hierarchies: Mount[] } {
  const candidates = mounts.filter(({ visible, type }) => visible && type.startsWith("cgroup")).sort(byPreference);
  const taken = new Set<string>();
  const hierarchies: Mount[] = [];
  for (const mount of candidates) {
    const controllers = controllersOf(mount);
    if (controllers.length === 0 || controllers.some((name) => taken.has(name))) continue;
    for (const name of controllers) taken.add(name);
    hierarchies.push(mount);
  }
  return { unified: candidates.find(({ type }) => type === "cgroup2"), hierarchies };
}

export function controllersOf({ type, superOptions }: Mount): string[] {
  return type === "cgroup" ? superOptions.filter((option) => V1_CONTROLLERS.has(option)).sort() : [];
}

/** The usual place first, then a writable mount, then the widest view of the hierarchy, then the shortest path. */
function byPreference(a: Mount, b: Mount): number {
  return (
    Number(isWithin(b.mountPoint, USUAL_MOUNT_POINT)) - Number(isWithin(a.mountPoint, USUAL_MOUNT_POINT)) ||
    Number(a.readOnly) - Number(b.readOnly) ||
    a.root.length - b.root.length ||
    a.mountPoint.length - b.mountPoint.length ||
    compareText(a.mountPoint, b.mountPoint) ||
    a.id - b.id
  );
}

function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
