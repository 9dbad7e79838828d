import { basename } from "node:path/posix";
import type { CgroupHost, Hierarchy } from "@cgwarden/core";
import type { Reader } from "./reader.ts";

/** One parent cgroup, with its directory in each hierarchy that has it. */
export interface Parent {
  readonly version: 1 | 2;
  /** The path below the mount point. */
  readonly name: string;
  readonly places: readonly { readonly hierarchy: Hierarchy; readonly directory: string }[];
}

/** Deep enough for a tree inside a user's delegated service. */
const DEEPEST = 8;
const SIGNS = {
  1: {
    name: "nomad",
    folders: [
      ["share", "reserve"],
      ["shared", "reserved"],
    ],
  },
  2: { name: "nomad.slice", folders: [["share.slice", "reserve.slice"]] },
} as const;

/** The parents named `wanted`; by default, all that have Nomad's name or shape, wherever they are. */
export function findParents(
  reader: Reader,
  { unified, hierarchies }: CgroupHost,
  wanted: string | undefined,
): Parent[] {
  const find = (version: 1 | 2, mounts: readonly Hierarchy[]): Parent[] => {
    const matches = (name: string, children: readonly string[]): boolean =>
      wanted === undefined
        ? basename(name) === SIGNS[version].name ||
          SIGNS[version].folders.some((pair) => pair.every((folder) => children.includes(folder)))
        : `/${name}`.endsWith(`/${wanted}`);
    const names = new Set(mounts.flatMap(({ mountPoint }) => search(reader, mountPoint, "", matches)));
    return [...names].sort().map((name) => ({
      version,
      name,
      places: mounts
        .map((hierarchy) => ({ hierarchy, directory: `${hierarchy.mountPoint}/${name}` }))
        .filter(({ directory }) => reader.exists(directory)),
    }));
  };
  return [...find(2, unified ? [unified] : []), ...find(1, hierarchies)];
}

function search(
  reader: Reader,
  mountPoint: string,
  name: string,
  matches: (name: string, children: readonly string[]) => boolean,
): string[] {
  const children = reader.children(name ? `${mountPoint}/${name}` : mountPoint);
  if (name && matches(name, children)) return [name];
  if (name.split("/").length >= DEEPEST) return [];
  return children.flatMap((child) => search(reader, mountPoint, name ? `${name}/${child}` : child, matches));
}
