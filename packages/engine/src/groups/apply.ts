import {
  type Drift,
  formatDeviceRule,
  InvalidInputError,
  KernelError,
  type Limits,
  type UnsupportedLimit,
  UnsupportedLimitError,
} from "@cgwarden/core";
import { checkLimits, namedLimits, reservesCores } from "@cgwarden/core/util";
import { checkMems, memsSettings } from "../cores/placement.ts";
import { otherSettings } from "../kernel/other-files.ts";
import type { CurrentText, Setting } from "../kernel/settings.ts";
import type { Devices } from "../tree/dialect.ts";
import type { Location } from "../tree/layout.ts";
import type { Tree } from "../tree/tree.ts";

export function findUnsupported({ dialect }: Tree, limits: Limits): UnsupportedLimit[] {
  checkLimits(limits);
  return namedLimits(limits).flatMap((limit) => {
    const reason = dialect.refusal(limit, limits);
    return reason === undefined ? [] : { limit, reason };
  });
}

/** Throws for all that can be known without looking at the group. */
export function admit(tree: Tree, limits: Limits): void {
  const unsupported = findUnsupported(tree, limits);
  if (unsupported.length > 0) throw new UnsupportedLimitError(unsupported);
  const mems = limits.cpuset?.mems || limits.numaNode?.toString();
  if (mems && tree.ledger) checkMems(tree.ledger, mems, limits.numaNode === undefined ? "cpuset.mems" : "numaNode");
}

/** `limits` with what its `numaNode` means for memory. A group keeps its node while it has cores. */
export function withNodeMems(limits: Limits, applied: Limits = {}): Limits {
  const node = limits.numaNode ?? (limits.cores === undefined ? undefined : applied.numaNode);
  if (node === undefined) return limits;
  if (limits.cpuset?.mems !== undefined) return limits;
  if (!reservesCores(limits)) return { ...limits, cpuset: { ...limits.cpuset, mems: "" } };
  return { ...limits, numaNode: node, cpuset: { ...limits.cpuset, mems: `${node}` } };
}

function plan(tree: Tree, location: Location, limits: Limits, current: CurrentText): Setting[] {
  const settings = tree.dialect.settings(location, limits, current);
  if (limits.cpuset) settings.push(...memsSettings(tree, location, limits));
  if (!limits.rdma && !limits.misc && !limits.files) return settings;
  const others = otherSettings(limits, (controller) => tree.dialect.directoryOf(location, controller));
  for (const { limit, path } of others) {
    const rival = settings.find((setting) => setting.path === path);
    if (rival) throw new InvalidInputError("limit", limit, `${rival.limit} sets that file already`);
  }
  // First, as only the kernel can judge their values.
  return [...others, ...settings];
}

/** The writes for a group that is about to be made. */
export function planNew(tree: Tree, location: Location, limits: Limits): Setting[] {
  return plan(tree, location, limits, (_, initial) => initial);
}

/** The writes for a group that exists. */
export function planChange(
  tree: Tree,
  location: Location,
  limits: Limits,
  read = (path: string) => tree.fs.read(path),
): Setting[] {
  return plan(tree, location, limits, read);
}

export function writeNew({ fs }: Tree, settings: readonly Setting[]): void {
  for (const setting of settings) {
    try {
      fs.write(setting.path, setting.value);
    } catch (error) {
      throw naming(setting, error);
    }
  }
}

export async function writeLive(tree: Tree, settings: readonly Setting[]): Promise<void> {
  for (const setting of settings) {
    if (!setting.reclaims) writeNew(tree, [setting]);
    else
      await tree.fs.writeBlocking(setting.path, setting.value).catch((error) => Promise.reject(naming(setting, error)));
  }
}

function naming({ limit }: Setting, error: unknown): unknown {
  if (error instanceof KernelError) error.message = `${limit}: ${error.message}`;
  return error;
}

/** The settings that the kernel does not have, each file being read once. */
export function findDrift(tree: Tree, location: Location, limits: Limits): (Setting & { readonly drift: Drift })[] {
  const seen = new Map<string, string>();
  const read = (path: string): string => {
    const text = seen.get(path) ?? tree.fs.read(path);
    seen.set(path, text);
    return text;
  };
  return planChange(tree, location, limits, read).flatMap((setting) => {
    const found = read(setting.path);
    if (setting.holds ? setting.holds(found) : found === setting.value) return [];
    return { ...setting, drift: { limit: setting.limit, found, restored: setting.value } };
  });
}

export function describeDevices(devices: Devices): string {
  return devices === "unrestricted" ? devices : devices.map(formatDeviceRule).join(", ") || "none";
}
