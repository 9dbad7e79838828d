import { type LaunchOptions, lookupUser, type Namespace, type UserIds } from "@cgwarden/launcher";
import type { Isolation, TaskLaunch } from "../../ports/task-host.ts";
import { tasksOpenFiles } from "./open-files.ts";
import { rootOf } from "./task-root.ts";

export type TaskOptions = LaunchOptions & { readonly user: UserIds | undefined };

const DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const TRUSTED_WITH_THE_HOST = ["all", "sys_admin", "sys_ptrace"];

/** How a task's main process starts. */
export async function optionsForStart(task: TaskLaunch): Promise<TaskOptions> {
  const options = await commonOptions(task);
  const { isolation, hostname, networkNamespace: network } = task;
  return {
    ...options,
    namespaces: namespacesOf(task),
    hostname,
    root: isolation && rootOf(isolation),
    joinFiles: network === undefined ? undefined : { network },
  };
}

/** How a further process starts beside the main one, which is `pid`. */
export async function optionsForExec(task: TaskLaunch, pid: number): Promise<TaskOptions> {
  const options = await commonOptions(task);
  const namespaces = [...namespacesOf(task), ...(task.networkNamespace ? (["network"] as const) : [])];
  return namespaces.length > 0 ? { ...options, join: { pid, namespaces } } : options;
}

async function commonOptions(task: TaskLaunch): Promise<TaskOptions> {
  const user = task.user === undefined ? undefined : await lookupUser(task.user);
  const account = user?.name === undefined ? {} : { HOME: user.home, USER: user.name, LOGNAME: user.name };
  const added = Object.entries(account).filter(([name]) => !task.withheldEnv?.includes(name));
  const membership = task.cgroup ?? task.foreignCgroup;
  return {
    user,
    env: { ...Object.fromEntries(added), ...task.env },
    cwd: task.cwd,
    searchPath: [...task.searchFirst, ...(task.env.PATH ?? DEFAULT_PATH).split(":")],
    cgroup: membership && { membership },
    oomScoreAdj: task.oomScoreAdj,
    rlimits: { nofile: tasksOpenFiles() },
    capabilities: task.isolation?.capabilities,
    noNewPrivileges: task.isolation !== undefined,
    confineTracing: task.isolation && mustConfineTracing(task.isolation, user?.uid ?? 0),
  };
}

/** Among the host's pids, `/proc/<pid>/root` leads to the host's files, and root or a capability opens the agent's. */
function mustConfineTracing({ privatePids, capabilities }: Isolation, uid: number): boolean {
  if (privatePids || capabilities.some((name) => TRUSTED_WITH_THE_HOST.includes(name))) return false;
  return uid === 0 || capabilities.length > 0;
}

/** Those that are made for the task. */
function namespacesOf({ isolation, hostname }: TaskLaunch): Namespace[] {
  const wanted = { mount: isolation, pid: isolation?.privatePids, ipc: isolation?.privateIpc, uts: hostname };
  return (["mount", "pid", "ipc", "uts"] as const).filter((kind) => wanted[kind]);
}
