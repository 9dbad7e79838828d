import { openCgroups } from "@cgwarden/cgroups";
import { CgroupError, InvalidInputError, UnfitHostError } from "@cgwarden/core";
import { UserError } from "../model/errors.ts";
import type { Enforcement } from "../runner/options.ts";

export interface EnforcementOptions {
  /** False with `--no-cgroups`. */
  readonly cgroups: boolean;
  readonly bestEffort: boolean;
  readonly parent?: string;
  /** The cores that tasks may use, as a list. */
  readonly cores?: string;
}

/** Opens the cgroup tree. An unfit host is an error, unless the operator has asked for best effort. */
export async function openEnforcement({
  cgroups,
  bestEffort,
  parent,
  cores,
}: EnforcementOptions): Promise<Enforcement> {
  if (!cgroups) return { bestEffort };
  try {
    return { bestEffort, cgroups: await openCgroups({ parent, cores, bestEffort }) };
  } catch (error) {
    if (!(error instanceof CgroupError) || error instanceof InvalidInputError) throw error;
    if (error instanceof UnfitHostError && error.reason === "needs-migration") throw error;
    if (bestEffort) return { bestEffort, unavailable: error.message };
    const wayOut = "--best-effort runs without the limits that this host cannot enforce.";
    throw new UserError(`Cannot enforce limits: ${error.message}\n${wayOut}`, { cause: error });
  }
}
