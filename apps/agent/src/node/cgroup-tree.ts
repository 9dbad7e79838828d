import { migrateCgroups } from "@cgwarden/cgroups";
import { CgroupError, formatCpuSet, parseCpuSet, UnfitHostError } from "@cgwarden/core";
import type { Fingerprint } from "@cgwarden/fingerprint";
import type { AgentConfig, CgroupOptions } from "../config/agent-config.ts";
import type { Enforcement } from "../runner/options.ts";
import type { Log } from "../util/log.ts";
import { openEnforcement } from "./enforcement.ts";
import { configuredCores } from "./machine.ts";
import { noteCores } from "./returning-cores.ts";
import { applyTaskBudget } from "./task-budget.ts";

/** Brings the tree to today's shape and cores, under whatever runs in it, and opens it. */
export async function openTree(
  config: AgentConfig,
  flags: CgroupOptions,
  host: Fingerprint,
  log: Log,
): Promise<Enforcement> {
  const listed = configuredCores(config.client, host);
  const tree = { parent: config.client.cgroupParent, cores: listed && formatCpuSet(listed) };
  if (flags.cgroups) {
    try {
      const cores = tree.cores ?? (await allCores(tree.parent, host));
      for (const step of (await migrateCgroups({ ...tree, cores })).steps)
        log.info("migrated the cgroup tree", { step });
    } catch (error) {
      // Opening says the same with the way out, or carries on in best-effort mode.
      if (!(error instanceof UnfitHostError)) throw error;
    }
  }
  const enforcement = await openEnforcement({ ...tree, cgroups: flags.cgroups, bestEffort: flags.bestEffort ?? false });
  if (!enforcement.cgroups) log.warn("no limit is enforced", { reason: enforcement.unavailable ?? "--no-cgroups" });
  else {
    const { reservableCores, reserved } = config.client;
    const isWanted = (cpu: number): boolean =>
      (!reservableCores || parseCpuSet(reservableCores).includes(cpu)) &&
      !parseCpuSet(reserved.cores ?? "").includes(cpu);
    await noteCores(enforcement.cgroups, isWanted).catch((error: unknown) =>
      log.warn("cannot note the cores", { error }),
    );
  }
  const totalMhz = config.client.cpuTotalComputeMHz || host.cpu.totalMhz;
  await applyTaskBudget(config.client, enforcement, totalMhz / host.cpu.cores.length, log);
  return enforcement;
}

/**
 * With no cores in the config, a tree that an earlier config narrowed is widened again. Where the cgroups above it
 * allow fewer, as in a container, it keeps what it has.
 */
async function allCores(parent: string | undefined, host: Fingerprint): Promise<string | undefined> {
  const cores = formatCpuSet(host.cpu.cores.map(({ id }) => id));
  try {
    await migrateCgroups({ parent, cores, dryRun: true });
    return cores;
  } catch (error) {
    if (error instanceof CgroupError) return undefined;
    throw error;
  }
}
