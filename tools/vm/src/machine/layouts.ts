import { UsageError } from "../programs.ts";

const legacy = "systemd.unified_cgroup_hierarchy=0";

/** `version` is that of the hierarchy with the controllers. The mounts themselves are in boot/layouts.sh. */
export const layouts = {
  v2: { version: 2, root: "/sys/fs/cgroup", kernelArgs: "" },
  v1: { version: 1, root: "/sys/fs/cgroup", kernelArgs: "" },
  hybrid: { version: 1, root: "/sys/fs/cgroup", kernelArgs: "" },
  split: { version: 1, root: "/sys/fs/cgroup", kernelArgs: "" },
  stacked: { version: 2, root: "/sys/fs/cgroup", kernelArgs: "" },
  comount: { version: 1, root: "/sys/fs/cgroup", kernelArgs: "" },
  devcgroup1: { version: 1, root: "/dev/cgroup", kernelArgs: "" },
  devcgroup2: { version: 2, root: "/dev/cgroup", kernelArgs: "" },
  none: { version: undefined, root: "/sys/fs/cgroup", kernelArgs: "" },
  systemd: { version: 2, root: "/sys/fs/cgroup", kernelArgs: "" },
  "systemd-hybrid": { version: 1, root: "/sys/fs/cgroup", kernelArgs: legacy },
  "systemd-v1": {
    version: 1,
    root: "/sys/fs/cgroup",
    kernelArgs: `${legacy} systemd.legacy_systemd_cgroup_controller=1`,
  },
} as const;

export const kernels = ["6.1", "6.12", "5.10"] as const;

export type Layout = keyof typeof layouts;
export type KernelVersion = (typeof kernels)[number];

export interface Target {
  readonly layout: Layout;
  readonly kernel: KernelVersion;
}

/** Reads `v2` or `v2@6.12`. */
export function parseTarget(text: string): Target {
  const [layout = "", version = kernels[0], ...rest] = text.split("@");
  if (!Object.hasOwn(layouts, layout) || rest.length > 0) {
    throw new UsageError(`no layout is named "${text}"; there are ${Object.keys(layouts).join(", ")}`);
  }
  const kernel = kernels.find((known) => known === version);
  if (kernel === undefined) throw new UsageError(`no kernel is named "${version}"; there are ${kernels.join(", ")}`);
  return { layout: layout as Layout, kernel };
}

export function targetName({ layout, kernel }: Target): string {
  return kernel === kernels[0] ? layout : `${layout}@${kernel}`;
}
