import type { CgroupFeatures, CgroupLayout, Delegation, Fingerprint } from "@cgwarden/fingerprint";

type Row = [label: string, value: string];

const FEATURE_NAMES: Readonly<Record<keyof CgroupFeatures, string>> = {
  kill: "cgroup.kill",
  freeze: "freeze",
  memoryPeak: "memory peak",
  pressure: "pressure",
  swapAccounting: "swap accounting",
};

/** The table rows that `fingerprint` and `doctor` both begin with. */
export function cgroupRows(host: Fingerprint): Row[] {
  if (host.version === null) return layoutRows(host);
  const features = (state: boolean | null): string =>
    Object.entries(FEATURE_NAMES)
      .flatMap(([feature, name]) => (host.features[feature as keyof CgroupFeatures] === state ? [name] : []))
      .join(", ");
  const rows: Row[] = [
    ["Version", `v${host.version}`],
    ["Controllers", host.usableControllers.join(" ") || "none"],
    ["Access", describeAccess(host.delegation)],
    ["Has", features(true)],
    ["Lacks", features(false)],
    ["Unknown", features(null) && `${features(null)} (no cgroup below the root shows them yet)`],
  ];
  return [...layoutRows(host), ...rows.filter(([, value]) => value !== "")];
}

export function layoutRows({ layout, unified, controllers, hidden }: CgroupLayout): Row[] {
  const mountPoints = [...new Set(Object.values(controllers))];
  const mountedAt = (path: string): string[] => Object.keys(controllers).filter((name) => controllers[name] === path);
  return [
    ["Layout", layout],
    ...(unified === null ? [] : [["v2 mount", unified] as Row]),
    ...mountPoints.map((path): Row => ["v1 mount", `${path} (${mountedAt(path).join(", ")})`]),
    ...hidden.map(
      (mount): Row => ["Hidden mount", `${mount.mountPoint} (${[mount.type, ...mount.controllers].join(", ")})`],
    ),
  ];
}

function describeAccess({ access, directory, controllers }: Delegation): string {
  if (access === "delegated") return `delegated: ${directory} (${controllers.join(" ") || "no controllers"})`;
  return { full: "full", none: "none: not root, and no delegated cgroup", "read-only": "read-only mount" }[access];
}
