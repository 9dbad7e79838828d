import {
  CoresUnavailableError,
  type CpuSet,
  formatCpuSet,
  type Limits,
  parseCpuSet,
  UnsupportedLimitError,
} from "@cgwarden/core";
import { isSubset, reservesCores } from "@cgwarden/core/util";
import type { Setting } from "../kernel/settings.ts";
import type { Location, Place } from "../tree/layout.ts";
import type { Tree } from "../tree/tree.ts";
import { type CoreState, checkConfinement, chooseCores, listNames, sharedCores } from "./choose.ts";
import type { CoreLedger } from "./ledger.ts";

/** Where a group belongs, and who has which core once it is there. */
export interface CoreChoice {
  readonly place: Place;
  readonly state: CoreState;
}

export interface CoreRequest {
  readonly name: string;
  readonly limits: Limits;
  /** Absent for a new group. */
  readonly location?: Location | undefined;
  /** The cores to take first when `limits` gives a count. By default, those that the group has. */
  readonly preferred?: CpuSet | undefined;
}

/** Decides, or throws, without writing. The caller holds the tree's lock. */
export function decideCores(tree: Tree, ledger: CoreLedger, request: CoreRequest): CoreChoice {
  const { name, limits, location } = request;
  const before = ledger.read();
  const reserved = new Map(before.reserved);
  const confined = new Map(before.confined);
  const state = { all: before.all, reserved, confined };
  const cpus = limits.cpuset?.cpus === undefined ? undefined : parseCpuSet(limits.cpuset.cpus);
  if (limits.cores !== undefined || !location) reserved.delete(name);
  if (cpus || reservesCores(limits) || !location) confined.delete(name);

  if (reservesCores(limits)) {
    const preferred = request.preferred ?? before.reserved.get(name) ?? [];
    reserved.set(
      name,
      chooseCores(state, name, limits.cores as number | string, preferred, ledger.coresOfNode(limits.numaNode)),
    );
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
  const hasOwnMems =
    Boolean(limits.cpuset?.mems?.trim()) || (location !== undefined && ownMems(tree, ledger, location) !== "");
  const needsFolder = confined.has(name) || hasOwnMems || location?.place === "share";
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

/** Gives the group at `location`, whose directories exist, its part of `state`, and everyone else theirs. */
export function applyCores(
  tree: Tree,
  ledger: CoreLedger,
  location: Location,
  state: CoreState,
  shared?: CpuSet,
): void {
  const { fs, layout } = tree;
  const marker = layout.within(layout.confined, location.name);
  if (state.confined.has(location.name)) {
    fs.createIfMissing(layout.confined);
    fs.createIfMissing(marker);
  }
  const isConfined = state.confined.has(location.name);
  if (!isConfined && layout.version === 2 && location.place === "share") followShare(tree, ledger, location);
  ledger.sync(state, shared);
  // The sync passes over a cpuset that is missing, which for this group would mean cores that are not enforced.
  if (location.placed) fs.read(`${location.placed}/${ledger.files.cpus}`);
  if (!isConfined && fs.exists(marker)) fs.remove(marker);
}

/**
 * A v2 group follows the shared cores by having no set of its own. The kernel will not empty a set that has processes,
 * so such a group is marked as one whose set is kept in step.
 */
function followShare(tree: Tree, ledger: CoreLedger, location: Location): void {
  const { fs, layout } = tree;
  const directory = location.placed as string;
  if (ledger.cpusOf(directory).length === 0) return;
  if (tree.hasProcesses([directory])) {
    fs.createIfMissing(layout.adopted);
    fs.createIfMissing(layout.within(layout.adopted, location.name));
  } else ledger.write(directory, []);
}

/** The memory nodes that a group is held to, or nothing if it has the parent's. */
export function ownMems(tree: Tree, ledger: CoreLedger, location: Location): string {
  const found = location.placed && tree.fs.readIfPresent(`${location.placed}/${ledger.files.mems}`);
  return !found || found === ledger.mems() ? "" : found;
}

/** Throws unless the parent has all of `mems`: v2 would take them and quietly use others. */
export function checkMems(ledger: CoreLedger, mems: string, limit: string): void {
  const available = ledger.mems();
  if (isSubset(parseCpuSet(mems), parseCpuSet(available))) return;
  const reason = `the parent cgroup has only memory nodes ${available}`;
  throw new UnsupportedLimitError([{ limit, reason }]);
}

export function memsSettings(tree: Tree, location: Location, limits: Limits): Setting[] {
  const { ledger } = tree;
  if (limits.cpuset?.mems === undefined || !ledger || !location.placed) return [];
  const path = `${location.placed}/${ledger.files.mems}`;
  const wanted = formatCpuSet(parseCpuSet(limits.cpuset.mems));
  // A set cannot be emptied under processes, so "the parent's" is spelt out unless it is inherited already.
  const holds = (found: string): boolean => found === (wanted || ledger.mems()) || found === wanted;
  return [{ limit: "cpuset.mems", path, value: wanted || ledger.mems(), holds }];
}
