import type { DriverConfig } from "@cgwarden/jobspec";
import type { AgentConfig } from "../../config/agent-config.ts";
import type { Driver, RunSpec } from "../../ports/driver.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { TaskLaunch } from "../../ports/task-host.ts";
import { isolationFor } from "./isolation.ts";

/** Runs a task as a child of the task host: as it is for `raw_exec`, and in a root of its own for `exec`. */
export async function loadProcessDriver({ host, config }: FeatureContext): Promise<Driver<DriverConfig>> {
  return {
    start: (run) => host.start(launchOf(run, config)),
    recover: (run, cgroupPids) => host.recover(launchOf(run, config), cgroupPids),
    retain: (ids) => host.retain(ids),
    onNotice: (listener) => host.onNotice(listener),
  };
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
