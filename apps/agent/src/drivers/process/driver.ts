import type { DriverConfig } from "@cgwarden/jobspec";
import { lookupUser } from "@cgwarden/launcher";
import type { AgentConfig } from "../../config/agent-config.ts";
import { deniedUsers, describeDenied } from "../../model/denied-users.ts";
import { UserError } from "../../model/errors.ts";
import type { Driver, RunSpec } from "../../ports/driver.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { TaskLaunch } from "../../ports/task-host.ts";
import { isolationFor } from "./isolation.ts";

/** Runs a task as a child of the task host: as it is for `raw_exec`, and in a root of its own for `exec`. */
export async function loadProcessDriver({ host, config }: FeatureContext): Promise<Driver<DriverConfig>> {
  return {
    async start(run) {
      const { task } = run.placed;
      for (const denied of deniedUsers(task, config.client)) await requireOtherUser(task.User, denied);
      return host.start(launchOf(run, config));
    },
    recover: (run, cgroupPids) => host.recover(launchOf(run, config), cgroupPids),
    retain: (ids) => host.retain(ids),
    onNotice: (listener) => host.onNotice(listener),
  };
}

/** One uid may have several names. A user that the host lacks is nobody's alias, and fails later with the reason. */
async function requireOtherUser(user: string, denied: string): Promise<void> {
  const [asked, forbidden] = await Promise.all([user, denied].map((name) => lookupUser(name).catch(() => undefined)));
  if (asked && asked.uid === forbidden?.uid)
    throw new UserError(`${describeDenied(user)}, as ${JSON.stringify(denied)}`);
}

function launchOf(run: RunSpec<DriverConfig>, agent: AgentConfig): TaskLaunch {
  const { id, env, user, logs, cgroup, config, taskDirectory, sharedDirectory } = run;
  const isolated = config.driver === "exec";
  const root = isolated ? "" : taskDirectory;
  return {
    ...{ id, env, user, logs, cgroup },
    argv: [config.command, ...config.args],
    searchFirst: [`${root}/local`, root || "/"],
    cwd: config.workDir ?? (root || "/"),
    oomScoreAdj: config.oomScoreAdj,
    isolation: isolated ? isolationFor(config, agent, { taskDirectory, sharedDirectory }) : undefined,
  };
}
