import type { Location } from "../tree/layout.ts";
import type { Tree } from "../tree/tree.ts";
import { holdDirectory } from "./build.ts";
import { completeMove } from "./relocate.ts";

/**
 * Where the group called `name` is, once whatever a crash left half done has been finished or undone. Throws if it has
 * a live owner. The caller holds the tree's lock, so nobody can take the group meanwhile.
 */
export async function findGroup(tree: Tree, name: string): Promise<Location | undefined> {
  const { fs, layout } = tree;
  const [toLock] = layout.directoriesOf(name);
  if (toLock === undefined) return undefined;
  holdDirectory(tree, toLock)();

  const places = layout.placesOf(name);
  // Where cpuset is mounted alone, a flat one is only a leftover beside the group's real directories.
  if (places.includes("flat") && !layout.pooled) return layout.location(name, "flat");
  const locations = places.filter((place) => place !== "flat").map((place) => layout.location(name, place));
  const unfinished = locations.filter((location) => isUnfinished(tree, location));
  for (const { placed } of unfinished) fs.remove(placed as string);
  const [first, second] = locations.filter((location) => !unfinished.includes(location));

  if (!first) {
    const location = layout.location(name, layout.defaultPlace);
    return location.directories.some((directory) => fs.exists(directory)) ? location : undefined;
  }
  if (!second) {
    if (layout.pooled) await gatherStrays(tree, first, [first.placed as string]);
    return first;
  }
  // A directory gets processes only once it has all its limits, so a populated one is safe to keep.
  const [kept, dropped] = tree.hasProcesses([first.placed as string]) ? [first, second] : [second, first];
  tree.ledger?.sync(tree.ledger.read());
  await completeMove(tree, dropped, kept);
  return kept;
}

/** A directory that was made but never given its cores. Only a sharing group on v2 needs none. */
function isUnfinished(tree: Tree, { place, placed }: Location): boolean {
  const { ledger, layout } = tree;
  if (!ledger || !placed || (layout.version === 2 && place === "share")) return false;
  // A change of the shared cores gives one its CPUs in passing, but not the memory nodes that v1 also needs.
  const lacksMems = layout.version === 1 && !tree.fs.readIfPresent(`${placed}/${ledger.files.mems}`);
  return (lacksMems || ledger.cpusOf(placed).length === 0) && !tree.hasProcesses([placed]);
}

/** On v1, puts each of the group's processes in all of `destinations`. */
export async function gatherStrays({ fs }: Tree, location: Location, destinations: readonly string[]): Promise<void> {
  for (const directory of destinations) {
    await fs.moveProcesses(() => {
      const everyone = fs.processes(location.directories);
      const inside = new Set(everyone.length > 0 ? fs.processes([directory]) : []);
      return everyone.filter((pid) => !inside.has(pid));
    }, directory);
  }
}
