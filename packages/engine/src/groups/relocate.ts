import type { Limits } from "@cgwarden/core";
import { type Release, UnsupportedLimitError } from "@cgwarden/core";
import { sharedCores } from "../cores/choose.ts";
import type { CoreLedger } from "../cores/ledger.ts";
import { applyCores, type CoreChoice, memsSettings, ownMems } from "../cores/placement.ts";
import type { Location } from "../tree/layout.ts";
import type { Tree } from "../tree/tree.ts";
import { planChange, writeNew } from "./apply.ts";
import { giveMems, holdDirectory } from "./build.ts";

export interface Arrival {
  readonly location: Location;
  /** Present if the directory that shows ownership is a new one. */
  readonly release: Release | undefined;
}

/**
 * The first half of a group's move between `share` and `reserve`: a second directory with the same limits. No version
 * can rename a cgroup into another parent. The caller holds the tree's lock.
 */
export async function prepareArrival(
  tree: Tree,
  ledger: CoreLedger,
  from: Location,
  { place, state }: CoreChoice,
  { devices: knownDevices, files }: Limits,
): Promise<Arrival> {
  const { fs, layout, dialect } = tree;
  refuseUnmovable(tree, from);
  const location = layout.location(from.name, place);
  const before = ledger.read();
  // Until its processes have left, the old directory keeps what it has.
  const meanwhile = { ...state, reserved: new Map([...before.reserved, ...state.reserved]) };
  let release: Release | undefined;
  if (location.placed) fs.createIfMissing(location.placed);
  try {
    if (location.directories[0] !== from.directories[0])
      release = holdDirectory(tree, location.directories[0] as string);
    giveMems(tree, location);
    applyCores(tree, ledger, location, meanwhile, sharedCores(state));
    const mems = ownMems(tree, ledger, from);
    if (mems) writeNew(tree, memsSettings(tree, location, { cpuset: { mems } }));
    if (!layout.pooled) {
      writeNew(tree, planChange(tree, location, dialect.readLimits(from)));
      if (files) writeNew(tree, planChange(tree, location, { files }));
      const devices = knownDevices ?? dialect.devices.read(from);
      if (devices !== undefined) await dialect.devices.set(location, devices, undefined);
      if (dialect.lifecycle.isFrozen(from)) await dialect.lifecycle.freeze(location);
    }
    return { location, release };
  } catch (error) {
    release?.();
    if (location.placed) fs.remove(location.placed);
    ledger.sync(before);
    throw error;
  }
}

/** The second half: moves the processes, and removes the old directory. Safe to repeat after a crash. */
export async function completeMove(tree: Tree, from: Location, to: Location): Promise<void> {
  const { fs, layout, ledger, dialect } = tree;
  const sources = layout.pooled ? from.directories : [from.placed as string];
  await fs.moveProcesses(() => fs.processes(sources), to.placed ?? layout.share);
  if (from.placed) await tree.removeOnceEmpty(from.placed);
  ledger?.sync(ledger.read());
  for (const protection of dialect.protections) if (protection.of(to)) protection.recount();
}

function refuseUnmovable({ fs, layout }: Tree, from: Location): void {
  if (from.placed === undefined || fs.children(from.placed).length === 0) return;
  const folders = layout.version === 2 ? "share.slice and reserve.slice" : "share and reserve";
  const reason = `the group would move between ${folders}, which its child cgroups cannot; make a new group`;
  throw new UnsupportedLimitError([{ limit: "cores", reason }]);
}
