import { reservesCores } from "../check-limits.ts";
import { applyPlacement, decidePlacement } from "../cores/placement.ts";
import type { CpuSet } from "../cpu-set.ts";
import { KernelError } from "../errors.ts";
import { hintFor } from "../kernel/hints.ts";
import type { Limits } from "../limits.ts";
import type { Release } from "../ports.ts";
import { planNew, writeNew } from "./apply.ts";
import type { Site } from "./layout.ts";
import type { Tree } from "./tree.ts";

export interface Built {
  readonly site: Site;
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
  if (taken) throw nameTaken(layout.site(name, taken).placed as string);
  const placement = !ledger || isSettled ? undefined : decidePlacement(tree, ledger, { name, limits, preferred });
  const site = layout.site(name, placement?.place ?? layout.defaultPlace);
  const settings = planNew(tree, site, limits);

  const made: string[] = [];
  let release: Release | undefined;
  try {
    for (const directory of site.directories) {
      fs.create(directory);
      made.push(directory);
    }
    release = holdDirectory(tree, site.directories[0] as string);
    giveMems(tree, site);
    if (ledger && placement) applyPlacement(tree, ledger, site, placement.state);
    else if (ledger && site.placed && layout.version === 1) ledger.write(site.placed, ledger.cpusOf(layout.share));
    writeNew(tree, settings);
    if (limits.memory?.lowBytes) tree.dialect.protection?.carry(site, tree.dialect.protection.of(site));
    return { site, release, cores: placement?.state.reserved.get(name) };
  } catch (error) {
    release?.();
    if (placement?.state.confined.has(name)) made.push(layout.within(layout.confined, name));
    for (const directory of made.reverse()) fs.remove(directory);
    if (ledger && placement && fs.exists(layout.share)) ledger.sync(ledger.read());
    throw error;
  }
}

/** A new v1 cpuset has no memory node, and takes no process until it has one. */
export function giveMems({ fs, layout, ledger }: Tree, site: Site): void {
  if (layout.version === 1 && ledger && site.placed) fs.write(`${site.placed}/${ledger.files.mems}`, ledger.mems());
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
