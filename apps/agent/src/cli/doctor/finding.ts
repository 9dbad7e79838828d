/** Each has a section in docs/troubleshooting.md. Scripts match on them, so they never change. */
export type FindingId =
  | "no-cgroups"
  | "stacked-mounts"
  | "unusual-mounts"
  | "missing-controller"
  | "read-only"
  | "no-delegation"
  | "no-swap-accounting"
  | "legacy-tree"
  | "leaked-cgroup"
  | "frozen-cgroup"
  | "blocked-resize"
  | "overlapping-cores"
  | "containers-outside"
  | "missing-cni-plugins"
  | "bad-cni-config"
  | "devices-denied"
  | "stacked-device-programs";

export interface Finding {
  readonly id: FindingId;
  /** Only a problem makes the host unhealthy. */
  readonly severity: "problem" | "warning";
  /** The path or the controller concerned. */
  readonly subject: string;
  readonly message: string;
  readonly remedy: string;
}

/** A word that is safe to paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w./,:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
