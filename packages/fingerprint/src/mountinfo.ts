import { ancestorsOf } from "./paths.ts";

/** One line of `/proc/PID/mountinfo`. */
export interface Mount {
  readonly id: number;
  readonly parentId: number;
  /** The directory of the filesystem that shows at the mount point. */
  readonly root: string;
  readonly mountPoint: string;
  readonly type: string;
  readonly readOnly: boolean;
  readonly superOptions: readonly string[];
  /** Whether a path leads to it. */
  readonly visible: boolean;
}

type Line = Omit<Mount, "visible">;

/** Parses a mount table in any line order. Lines that are not mounts are skipped. */
export function parseMountinfo(text: string): Mount[] {
  const lines = text.split("\n").flatMap((line) => parseLine(line) ?? []);
  const visible = findVisible(lines);
  return lines.map((line) => ({ ...line, visible: visible.has(line) }));
}

function parseLine(line: string): Line | undefined {
  const fields = line.trim().split(/[ \t]+/);
  const [id = "", parentId = "", , root = "", mountPoint = "", options = ""] = fields;
  const separator = fields.indexOf("-", 6);
  // The source may be empty, so the super options are found from the end.
  const [type, ...rest] = separator < 0 ? [] : fields.slice(separator + 1);
  if (!type || !/^\d+$/.test(id) || !/^\d+$/.test(parentId) || !mountPoint.startsWith("/")) return undefined;
  const superOptions = rest.at(-1)?.split(",") ?? [];
  return {
    id: Number(id),
    parentId: Number(parentId),
    root: unescapePath(root),
    mountPoint: unescapePath(mountPoint),
    type,
    readOnly: options.split(",").includes("ro") || superOptions.includes("ro"),
    superOptions,
  };
}

function unescapePath(path: string): string {
  return path.replace(/\\([01][0-7]{2})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
}

/** Walks down from the root as path lookup does. A mount stacked on another is its child at the same path. */
function findVisible(lines: readonly Line[]): Set<Line> {
  const ids = new Set(lines.map(({ id }) => id));
  const roots: Line[] = [];
  const children = new Map<number, Line[]>();
  for (const line of lines) {
    if (line.parentId === line.id || !ids.has(line.parentId)) roots.push(line);
    else children.get(line.parentId)?.push(line) ?? children.set(line.parentId, [line]);
  }
  // In a chroot, the root has no line and several mounts have an unlisted parent.
  const reached = new Set(roots.some(isAtRoot) ? roots : outermost(roots));
  const visible = new Set<Line>();
  for (const mount of reached) {
    // Lookup starts beneath a mount made over `/`, unless the process moved into it, where /proc would be too.
    const mounted = (children.get(mount.id) ?? []).filter((child) => !isAtRoot(child) || children.has(child.id));
    children.delete(mount.id);
    const next = outermost(mounted);
    for (const child of next) reached.add(child);
    if (!next.some(({ mountPoint }) => mountPoint === mount.mountPoint)) visible.add(mount);
  }
  return visible;
}

function isAtRoot({ mountPoint }: Line): boolean {
  return mountPoint === "/";
}

/** The siblings that no other sibling sits above. */
function outermost(siblings: readonly Line[]): Line[] {
  const byPath = new Map(siblings.toSorted((a, b) => a.id - b.id).map((line) => [line.mountPoint, line]));
  return [...byPath.values()].filter(
    ({ mountPoint }) => ![...ancestorsOf(mountPoint)].some((path) => byPath.has(path)),
  );
}
