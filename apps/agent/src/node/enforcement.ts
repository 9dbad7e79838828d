import { openCgroups } from "@cgwarden/cgroups";
import { CgroupError, InvalidInputError, type ManagedBackend, type TreeOptions, UnfitHostError } from "@cgwarden/core";
import { UserError } from "../model/errors.ts";
import type { Enforcement } from "../runner/options.ts";

export interface EnforcementOptions {
  /** False with `--no-cgroups`. */
  readonly cgroups: boolean;
  readonly bestEffort: boolean;
  readonly parent?: string;
  /** The cores that tasks may use, as a list. */
  readonly cores?: string;
  /** Asks systemd for a scope, if this user may manage no cgroup as it is. */
  readonly mayAskSystemd?: boolean;
}

/** Opens the cgroup tree. An unfit host is an error, unless the operator has asked for best effort. */
export async function openEnforcement({
  cgroups,
  bestEffort,
  parent,
  cores,
  mayAskSystemd,
}: EnforcementOptions): Promise<Enforcement & { readonly cgroups?: ManagedBackend }> {
  if (!cgroups) return { bestEffort };
  try {
    const tree = { parent, cores, bestEffort };
    const opening = openCgroups(tree);
    return { bestEffort, cgroups: await (mayAskSystemd ? opening.catch((error) => askSystemd(tree, error)) : opening) };
  } catch (error) {
    if (!(error instanceof CgroupError) || error instanceof InvalidInputError) throw error;
    if (error instanceof UnfitHostError && error.reason === "needs-migration") throw error;
    if (bestEffort) return { bestEffort, unavailable: error.message };
    const wayOut = "--best-effort runs without the limits that this host cannot enforce.";
    throw new UserError(`Cannot enforce limits: ${error.message}\n${wayOut}`, { cause: error });
  }
}

/** Where systemd cannot help either, `refusal` says best what to do. */
async function askSystemd(tree: TreeOptions, refusal: unknown): Promise<ManagedBackend> {
  if (!(refusal instanceof UnfitHostError && refusal.reason === "permission") || tree.parent?.includes("/"))
    throw refusal;
  const { systemd } = await import("@cgwarden/systemd");
  return openCgroups({ ...tree, backend: systemd }).catch((error: unknown) => {
    throw error instanceof UnfitHostError && error.reason === "missing-controller" ? error : refusal;
  });
}
