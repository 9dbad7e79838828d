// Making and removing cgroups, once paths and permissions are settled.
import { Cgroup } from "./cgroup.ts";
import { checkRoomForChild, controllersOf, flagsOf } from "./controllers/core.ts";
import { cloneCpuset } from "./controllers/cpuset.ts";
import { inherit } from "./controllers/index.ts";
import { memoryOf } from "./controllers/memory-charge.ts";
import { fail } from "./errno.ts";

export function makeCgroup(parent: Cgroup, name: string, uid: number): Cgroup {
  if (name.includes("\n")) fail("EINVAL");
  checkRoomForChild(parent);
  const cgroup = new Cgroup(parent.hierarchy, parent, name, uid);
  if (flagsOf(cgroup).cloneChildren && cgroup.has("cpuset")) cloneCpuset(cgroup, parent);
  inherit(cgroup);
  parent.children.set(name, cgroup);
  return cgroup;
}

export function removeCgroup(cgroup: Cgroup): void {
  if (!cgroup.parent || cgroup.children.size > 0 || cgroup.populated) fail("EBUSY");
  cgroup.parent.children.delete(cgroup.name);
  cgroup.removed = true;
  for (const listener of memoryOf(cgroup).oomListeners) listener();
}

export function renameCgroup(cgroup: Cgroup, name: string): void {
  cgroup.parent?.children.delete(cgroup.name);
  cgroup.parent?.children.set(name, cgroup);
  cgroup.name = name;
}

/** As an init system makes a cgroup: with its ancestors, ready for processes, with `controllers` passed down. */
export function provideCgroup(root: Cgroup, path: string, controllers?: readonly string[]): Cgroup {
  let cgroup = root;
  for (const name of path.split("/").filter(Boolean)) {
    const parent = cgroup;
    for (const controller of parent.isV2 ? controllersOf(parent) : []) {
      if (controllers?.includes(controller) ?? true) parent.subtreeControl.add(controller);
    }
    const existing = parent.children.get(name);
    cgroup = existing ?? makeCgroup(parent, name, 0);
    if (!existing && !cgroup.isV2 && cgroup.has("cpuset")) cloneCpuset(cgroup, parent);
  }
  return cgroup;
}
