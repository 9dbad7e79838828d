import type { Limits, UnsupportedLimit } from "@cgwarden/core";
import { namedLimits } from "@cgwarden/core/util";
import type { Task } from "@cgwarden/jobspec";
import type { RunnerContext } from "../options.ts";

/** The limits that would go unenforced without the operator having turned cgroups off. */
export function unenforceable(context: RunnerContext, task: Task, limits: Limits): UnsupportedLimit[] {
  const { cgroups, unavailable } = context.enforcement;
  if (context.features.skipsCgroups(task)) return [];
  if (cgroups) return cgroups.unsupported(limits);
  return unavailable === undefined ? [] : namedLimits(limits).map((limit) => ({ limit, reason: unavailable }));
}
