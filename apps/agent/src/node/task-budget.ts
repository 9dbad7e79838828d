import { type Limit, type Limits, type ManagedBackend, withoutUnsupported } from "@cgwarden/core";
import type { ClientConfig } from "../config/agent-config.ts";
import { UserError } from "../model/errors.ts";
import { MIB } from "../model/units.ts";
import type { Log } from "../util/log.ts";

/** The kernel's least quota, in a period of 100 ms. */
const LEAST_CPUS = 0.01;

/** Caps all tasks together, on their parent cgroup. */
export async function applyTaskBudget(
  { taskBudget }: ClientConfig,
  { cgroups, bestEffort }: { readonly cgroups?: ManagedBackend | undefined; readonly bestEffort: boolean },
  mhzPerCore: number,
  log: Pick<Log, "warn">,
): Promise<void> {
  if (!taskBudget) return;
  const cap = (amount: number | undefined, convert: (amount: number) => number): Limit | undefined =>
    amount === 0 ? "max" : amount && convert(amount);
  const limits: Limits = {
    cpu: { quota: cap(taskBudget.cpuMHz, (mhz) => Math.max(LEAST_CPUS, mhz / mhzPerCore)) },
    memory: { maxBytes: cap(taskBudget.memoryMB, (megabytes) => megabytes * MIB) },
    pids: { max: cap(taskBudget.pids, Number) },
  };
  if (!cgroups) return log.warn("task_budget bounds only what is scheduled, as no cgroup is in use");
  const unsupported = bestEffort ? cgroups.unsupported(limits) : [];
  for (const { limit, reason } of unsupported) log.warn("a part of task_budget is not enforced", { limit, reason });
  await cgroups.budget.update(withoutUnsupported(limits, unsupported)).catch((cause: Error) => {
    throw new UserError(`Cannot apply task_budget: ${cause.message}`, { cause });
  });
}
