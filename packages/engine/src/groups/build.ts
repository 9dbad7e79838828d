import { type CpuSet, KernelError, type Limits, type Release } from "@cgwarden/core";
import { reservesCores } from "@cgwarden/core/util";
import { applyCores, decideCores } from "../cores/placement.ts";
import { hintFor } from "../kernel/hints.ts";
import type { Location } from "../tree/layout.ts";
import type { Tree } from "../tree/tree.ts";
import { planNew, writeNew } from "./apply.ts";

export interface Built {
  readonly location: Location;
  readonly release: Release;
  readonly cores: CpuSet | undefined;
}

/** Makes a group with all its limits but devices, or nothing. The caller holds the tree's lock. */
export function buildGroup(tree: Tree, name: string, limits: Limits, preferred?: CpuSet): Built {
  const { fs, layout, ledger } = tree;
  const isPlain = !reservesCores(limits) && limits.cpuset === undefined;
  const isSettled = !ledger || (isPlain && ledger.isShareSettled());
  // Where the group is known to go, making its directory is the check.
  const taken = layout.placesOf(name, isSettled ? layout.defaultPlace : undefined)[0];
  if (taken) throw nameTaken(layout.location(name, taken).placed as string);
  const choice = !ledger || isSettled ? undefined : decideCores(tree, ledger, { name, limits, preferred });
  const location = layout.location(name, choice?.place ?? layout.defaultPlace);
  const settings = planNew(tree, location, limits);

  const made: string[] = [];
  let release: Release | undefined;
  try {
    for (const directory of location.directories) {
      fs.create(directory);
      made.push(directory);
    }
    release = holdDirectory(tree, location.directories[0] as string);
    giveMems(tree, location);
    if (ledger && choice) applyCores(tree, ledger, location, choice.state);
    else if (ledger && location.placed && layout.version === 1)
      ledger.write(location.placed, ledger.cpusOf(layout.share));
    writeNew(tree, settings);
    for (const protection of tree.dialect.protections)
      if (limits.memory?.[protection.limit]) protection.carry(location, protection.of(location));
    return { location, release, cores: choice?.state.reserved.get(name) };
  } catch (error) {
    release?.();
    if (choice?.state.confined.has(name)) made.push(layout.within(layout.confined, name));
    for (const directory of made.reverse()) fs.remove(directory);
    if (ledger && choice && fs.exists(layout.share)) ledger.sync(ledger.read());
    throw error;
  }
}

/** A new v1 cpuset has no memory node, and takes no process until it has one. */
export function giveMems({ fs, layout, ledger }: Tree, location: Location): void {
  if (layout.version === 1 && ledger && location.placed)
    fs.write(`${location.placed}/${ledger.files.mems}`, ledger.mems());
}

export function holdDirectory({ fs }: Tree, directory: string): Release {
  const release = fs.tryLock(directory);
  if (release) return release;
  const hint = "another live process owns this group; stop it first, or use another name";
  throw new KernelError({ operation: "hold", path: directory, code: "EBUSY", hint });
}

export function nameTaken(path: string): KernelError {
  return new KernelError({ operation: "create", path, code: "EEXIST", hint: hintFor("create", path, "EEXIST") });
}
