import type { Cgroupfs, Layout } from "@cgwarden/engine";
import type { Hierarchies } from "./hierarchies.ts";

/** A directory to make, or a file to give a value. */
type Need = { readonly directory: string } | { readonly path: string; readonly value: string };

/** What the tree lacks, from the top down. It is lazy, so that each need can be met before the next is looked for. */
export function* findNeeds(fs: Cgroupfs, hierarchies: Hierarchies, layout: Layout): Generator<Need> {
  const { cpuset } = hierarchies;
  for (const { chain, parent } of hierarchies.branches) {
    const hasCpusets = parent === cpuset?.parent;
    for (const directory of hasCpusets ? [...chain, layout.share, layout.reserve] : chain) {
      if (!fs.exists(directory)) yield { directory };
      // Before Linux 5.11 a memory cgroup may leave its children uncounted, and only a childless one can be told not to.
      const hierarchy = `${directory}/memory.use_hierarchy`;
      const isFlat = parent === hierarchies.parentOf("memory") && fs.readIfPresent(hierarchy) === "0";
      if (isFlat && fs.children(directory).length === 0) yield { path: hierarchy, value: "1" };
      if (!hasCpusets) continue;

      // A new cpuset is empty. The cores of share and reserve follow from who holds which, so they are not set here.
      const above = directory.slice(0, directory.lastIndexOf("/"));
      for (const file of chain.includes(directory) ? [cpuset.files.mems, cpuset.files.cpus] : [cpuset.files.mems]) {
        const path = `${directory}/${file}`;
        if (fs.read(path) === "") yield { path, value: fs.read(`${above}/${file}`) };
      }
      // With this flag, a new group under reserve would begin with everyone else's cores.
      const clones = `${directory}/cgroup.clone_children`;
      if (directory.startsWith(parent) && fs.read(clones) === "1") yield { path: clones, value: "0" };
    }
  }
}

export function meetNeeds(fs: Cgroupfs, needs: Iterable<Need>): void {
  for (const need of needs) {
    if ("directory" in need) fs.createIfMissing(need.directory);
    else fs.write(need.path, need.value);
  }
}
