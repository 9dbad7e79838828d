import type { DriverConfig } from "@cgwarden/jobspec";
import { lookupUser } from "@cgwarden/launcher";
import { deniedUsers, describeDenied } from "../../model/denied-users.ts";
import { UserError } from "../../model/errors.ts";
import { RESOLV_CONF } from "../../model/name-files.ts";
import type { Driver, RunSpec } from "../../ports/driver.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { Isolation, TaskLaunch, TaskProcess } from "../../ports/task-host.ts";
import { upstreamResolvConf } from "../../util/host-resolver.ts";
import { overrideOf } from "./cgroup-override.ts";
import { withoutDenied } from "./denied-envvars.ts";
import { isolationFor } from "./isolation.ts";
import { findJava, javaHomeOf } from "./java-runtime.ts";
import type { ProcessConfig } from "./qemu-entry.ts";

/** Runs a task as a child of the task host: as it is, or in a root of its own for `exec` and `java`. */
export async function loadProcessDriver(context: FeatureContext): Promise<Driver<ProcessConfig>> {
  const { host, config } = context;
  return {
    async start(run) {
      const { task } = run.placed;
      for (const denied of deniedUsers(task, config.client)) await requireOtherUser(task.User, denied);
      const launch = launchOf(run, context);
      if (launch.isolation?.mounts) (await import("./mount-points.ts")).makeMountPoints(launch.isolation);
      const { machine } = run.config;
      if (!machine) return host.start(launch);
      const argv = await (await import("./qemu-command.ts")).qemuCommand(run, machine, config.qemu);
      return stoppable(await host.start({ ...launch, argv }), run);
    },
    async recover(run, cgroupPids) {
      const found = await host.recover(launchOf(run, context), cgroupPids);
      return found && stoppable(found, run);
    },
    retain: (ids) => host.retain(ids),
    onNotice: (listener) => host.onNotice(listener),
  };
}

async function stoppable(process: TaskProcess, run: RunSpec<ProcessConfig>): Promise<TaskProcess> {
  return run.config.machine?.hasMonitor ? (await import("./qemu-power.ts")).withPowerButton(process, run) : process;
}

/** One uid may have several names. A user that the host lacks is nobody's alias, and fails later with the reason. */
async function requireOtherUser(user: string, denied: string): Promise<void> {
  const [asked, forbidden] = await Promise.all([user, denied].map((name) => lookupUser(name).catch(() => undefined)));
  if (asked && asked.uid === forbidden?.uid)
    throw new UserError(`${describeDenied(user)}, as ${JSON.stringify(denied)}`);
}

function launchOf(run: RunSpec<DriverConfig>, context: FeatureContext): TaskLaunch {
  const agent = context.config;
  const { id, env, user, logs, cgroup, config, taskDirectory, sharedDirectory } = run;
  const isolated = config.driver === "exec";
  const isJava = run.placed.task.Driver === "java";
  const java = isJava ? findJava(agent.java) : undefined;
  const root = isolated ? "" : taskDirectory;
  return {
    ...{ id, user, logs, cgroup },
    ...withoutDenied(env, isolated ? [] : [...(agent.rawExec.deniedEnvvars ?? []), ...(config.deniedEnvvars ?? [])]),
    foreignCgroup: overrideOf(config, context),
    argv: [java ?? config.command, ...config.args],
    searchFirst: [`${root}/local`, root || "/"],
    cwd: config.workDir ?? (root || "/"),
    oomScoreAdj: config.oomScoreAdj,
    isolation: isolated
      ? isolationFor(
          config,
          agent,
          isJava ? agent.java : agent.exec,
          { taskDirectory, sharedDirectory, mounts: mountsOf(run) },
          java && javaHomeOf(java),
        )
      : undefined,
    networkNamespace: run.network?.namespacePath,
    hostname: run.network?.hostname,
  };
}

function mountsOf({ mounts, network }: RunSpec<DriverConfig>): Isolation["mounts"] {
  const source = network && !mounts?.some(({ target }) => target === RESOLV_CONF) && upstreamResolvConf();
  return source ? [...(mounts ?? []), { source, target: RESOLV_CONF, readOnly: true }] : mounts;
}
