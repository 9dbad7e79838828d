import { reservesCores } from "../check-limits.ts";
import { type CpuSet, formatCpuSet, isSubset, parseCpuSet } from "../cpu-set.ts";
import type { Place, Site } from "../engine/layout.ts";
import type { Tree } from "../engine/tree.ts";
import { CoresUnavailableError, UnsupportedLimitError } from "../errors.ts";
import type { Setting } from "../kernel/settings.ts";
import type { Limits } from "../limits.ts";
import { type CoreState, checkConfinement, chooseCores, listNames, sharedCores } from "./choose.ts";
import type { CoreLedger } from "./ledger.ts";

/** Where a group belongs, and who has which core once it is there. */
export interface Placement {
  readonly place: Place;
  readonly state: CoreState;
}

export interface PlacementRequest {
  readonly name: string;
  readonly limits: Limits;
  /** Absent for a new group. */
  readonly site?: Site | undefined;
  /** The cores to take first when `limits` gives a count. By default, those that the group has. */
  readonly preferred?: CpuSet | undefined;
}

/** Decides, or throws, without writing. The caller holds the tree's lock. */
export function decidePlacement(tree: Tree, ledger: CoreLedger, request: PlacementRequest): Placement {
  const { name, limits, site } = request;
  const before = ledger.read();
  const reserved = new Map(before.reserved);
  const confined = new Map(before.confined);
  const state = { all: before.all, reserved, confined };
  const cpus = limits.cpuset?.cpus === undefined ? undefined : parseCpuSet(limits.cpuset.cpus);
  if (limits.cores !== undefined || !site) reserved.delete(name);
  if (cpus || reservesCores(limits) || !site) confined.delete(name);

  if (reservesCores(limits)) {
    const preferred = request.preferred ?? before.reserved.get(name) ?? [];
    reserved.set(name, chooseCores(state, name, limits.cores as number | string, preferred));
    refuseTakingLastCore(ledger, state, name);
  }
  if (cpus && cpus.length > 0) {
    if (reserved.has(name)) {
      throw new UnsupportedLimitError([{ limit: "cpuset.cpus", reason: "the group has cores; give cores: 0 with it" }]);
    }
    checkConfinement(state, name, cpus);
    confined.set(name, cpus);
  }
  if (reserved.has(name)) return { place: "reserve", state };
  refuseSharingNothing(state);
  const hasOwnMems = Boolean(limits.cpuset?.mems?.trim()) || (site !== undefined && ownMems(tree, ledger, site) !== "");
  const needsFolder = confined.has(name) || hasOwnMems || site?.place === "share";
  return { place: needsFolder ? "share" : tree.layout.defaultPlace, state };
}

function refuseTakingLastCore(ledger: CoreLedger, state: CoreState, taker: string): void {
  const sharers = sharedCores(state).length > 0 ? [] : ledger.sharers(state, taker);
  if (sharers.length === 0) return;
  const message = `cannot reserve the last shared core: ${listNames(sharers)} would have none to run on`;
  throw new CoresUnavailableError(message, sharers);
}

export function refuseSharingNothing(state: CoreState): void {
  if (sharedCores(state).length > 0) return;
  const holders = [...state.reserved.keys()];
  const message = `no core is left to share: all of ${formatCpuSet(state.all)} are reserved by ${listNames(holders)}`;
  throw new CoresUnavailableError(message, holders);
}

/** Gives the group at `site`, whose directories exist, its part of `state`, and everyone else theirs. */
export function applyPlacement(tree: Tree, ledger: CoreLedger, site: Site, state: CoreState, shared?: CpuSet): void {
  const { fs, layout } = tree;
  const marker = layout.within(layout.confined, site.name);
  if (state.confined.has(site.name)) {
    fs.createIfMissing(layout.confined);
    fs.createIfMissing(marker);
  }
  const isConfined = state.confined.has(site.name);
  if (!isConfined && layout.version === 2 && site.place === "share") followShare(tree, ledger, site);
  ledger.sync(state, shared);
  // The sync passes over a cpuset that is missing, which for this group would mean cores that are not enforced.
  if (site.placed) fs.read(`${site.placed}/${ledger.files.cpus}`);
  if (!isConfined && fs.exists(marker)) fs.remove(marker);
}

/**
 * A v2 group follows the shared cores by having no set of its own. The kernel will not empty a set that has processes,
 * so such a group is marked as one whose set is kept in step.
 */
function followShare(tree: Tree, ledger: CoreLedger, site: Site): void {
  const { fs, layout } = tree;
  const directory = site.placed as string;
  if (ledger.cpusOf(directory).length === 0) return;
  if (tree.hasProcesses([directory])) {
    fs.createIfMissing(layout.adopted);
    fs.createIfMissing(layout.within(layout.adopted, site.name));
  } else ledger.write(directory, []);
}

/** The memory nodes that a group is held to, or nothing if it has the parent's. */
export function ownMems(tree: Tree, ledger: CoreLedger, site: Site): string {
  const found = site.placed && tree.fs.readIfPresent(`${site.placed}/${ledger.files.mems}`);
  return !found || found === ledger.mems() ? "" : found;
}

/** Throws unless the parent has all of `mems`: v2 would take them and quietly use others. */
export function checkMems(ledger: CoreLedger, mems: string): void {
  const available = ledger.mems();
  if (isSubset(parseCpuSet(mems), parseCpuSet(available))) return;
  const reason = `the parent cgroup has only memory nodes ${available}`;
  throw new UnsupportedLimitError([{ limit: "cpuset.mems", reason }]);
}

export function memsSettings(tree: Tree, site: Site, limits: Limits): Setting[] {
  const { ledger } = tree;
  if (limits.cpuset?.mems === undefined || !ledger || !site.placed) return [];
  const path = `${site.placed}/${ledger.files.mems}`;
  const wanted = formatCpuSet(parseCpuSet(limits.cpuset.mems));
  // A set cannot be emptied under processes, so "the parent's" is spelt out unless it is inherited already.
  const holds = (found: string): boolean => found === (wanted || ledger.mems()) || found === wanted;
  return [{ limit: "cpuset.mems", path, value: wanted || ledger.mems(), holds }];
}
