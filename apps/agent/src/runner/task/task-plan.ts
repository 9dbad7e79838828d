import { join, relative, resolve as resolvePath } from "node:path";
import type { Limits } from "@cgwarden/core";
import { interpolate, parseEnvFile, readDriverConfig, renderTemplate, type Template } from "@cgwarden/jobspec";
import { UserError } from "../../model/errors.ts";
import type { PlacedTask } from "../../model/placed-task.ts";
import { folderName } from "../../model/task-names.ts";
import { MIB } from "../../model/units.ts";
import type { TaskFile } from "../../ports/folders.ts";
import type { LogFiles, TaskLaunch } from "../../ports/task-host.ts";
import { findDisk } from "../cgroup/disks.ts";
import { taskLimits } from "../cgroup/task-limits.ts";
import type { RunnerContext } from "../options.ts";
import { isolationFor } from "./isolation.ts";
import { type EnvironmentInputs, resolverFor, taskEnvironment } from "./task-environment.ts";

/** All that is needed to start a task, worked out before anything is done. */
export interface TaskPlan {
  /** Apart from the rest, as it looks at the host's disks and may fail where the rest does not. */
  limits(): Limits;
  readonly files: readonly TaskFile[];
  readonly launch: Omit<TaskLaunch, "id" | "cgroup">;
}

/** `cores` is the list that the task holds, once that is known. */
export function planTask(context: RunnerContext, placed: PlacedTask, cores?: string): TaskPlan {
  const { task, allocation, resources } = placed;
  const allocationDirectory = context.folders.pathOf(allocation.ID);
  const sharedDirectory = join(allocationDirectory, "alloc");
  const taskDirectory = join(allocationDirectory, folderName(task.Name));
  const isolated = task.Driver === "exec";
  const onHost: EnvironmentInputs = {
    node: context.node,
    nodeVariables: context.nodeVariables,
    inherited: context.inheritedEnv,
    cgroupParent: context.enforcement.cgroups?.parent,
    cores,
    sharedDirectory,
    taskRoot: taskDirectory,
  };
  const inside = isolated ? { ...onHost, sharedDirectory: "/alloc", taskRoot: "" } : onHost;
  const env = taskEnvironment(placed, inside);
  const resolve = resolverFor(env, inside);

  const templates = task.Templates ?? [];
  const files = templates.map((template): TaskFile => {
    const destination = interpolate(template.DestPath, resolverFor(taskEnvironment(placed, onHost), onHost));
    return fileFor(
      template,
      renderTemplate(template, resolve),
      confine(destination, taskDirectory, allocationDirectory),
    );
  });
  for (const { content } of files.filter((_, index) => templates[index]?.Envvars)) {
    for (const [name, value] of Object.entries(parseEnvFile(content))) env.set(name, value);
  }

  const config = readDriverConfig(task, (text) => interpolate(text, resolve));
  const user = task.User || (isolated ? "nobody" : undefined);
  const { mhzPerCore } = context;
  return {
    limits: () => taskLimits({ resources, coreCount: task.Resources.Cores, config, mhzPerCore, findDisk }),
    files,
    launch: {
      argv: [config.command, ...config.args],
      searchFirst: [`${inside.taskRoot}/local`, inside.taskRoot || "/"],
      env: Object.fromEntries(env),
      cwd: config.workDir ?? (inside.taskRoot || "/"),
      user,
      oomScoreAdj: config.oomScoreAdj,
      logs: logFiles(placed, sharedDirectory),
      isolation: isolated ? isolationFor(config, context.config, { taskDirectory, sharedDirectory }) : undefined,
    },
  };
}

/** As in Nomad, a destination is relative to the task's folder, also when absolute but outside the allocation's. */
function confine(destination: string, taskDirectory: string, allocationDirectory: string): string {
  const isHostPath = destination.startsWith(`${allocationDirectory}/`);
  const path = relative(allocationDirectory, isHostPath ? resolvePath(destination) : join(taskDirectory, destination));
  if (path === "" || path === ".." || path.startsWith("../")) {
    throw new UserError(`template destination ${JSON.stringify(destination)} escapes the allocation's folder`);
  }
  return path;
}

function fileFor({ Perms, Uid, Gid }: Template, content: string, path: string): TaskFile {
  const id = (value: number | null): number | undefined => (value === null || value < 0 ? undefined : value);
  return { path, content, mode: Number.parseInt(Perms || "644", 8), uid: id(Uid), gid: id(Gid) };
}

function logFiles({ task }: PlacedTask, sharedDirectory: string): LogFiles | undefined {
  const { Disabled, MaxFiles, MaxFileSizeMB } = task.LogConfig;
  if (Disabled) return undefined;
  const directory = join(sharedDirectory, "logs");
  return { directory, name: folderName(task.Name), maxFiles: MaxFiles, maxFileBytes: MaxFileSizeMB * MIB };
}
