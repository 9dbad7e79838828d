import type { Isolation, LogFiles, TaskLaunch } from "../ports/task-host.ts";

/**
 * A keeper outlives upgrades of the agent, so each side speaks every version up to this one. Raise it for any change
 * that an older keeper would misread or ignore.
 */
export const PROTOCOL_VERSION: number = 2;

type Since<Fields> = Readonly<Record<keyof Fields, number>>;

/** The version that brought each field. An older keeper would ignore it, and run the task without. */
export const FIELD_VERSIONS: {
  readonly launch: Since<TaskLaunch>;
  readonly logs: Since<LogFiles>;
  readonly isolation: Since<Isolation>;
} = {
  launch: {
    ...{ id: 1, argv: 1, searchFirst: 1, env: 1, cwd: 1, user: 1, cgroup: 1, oomScoreAdj: 1, logs: 1, isolation: 1 },
    ...{ foreignCgroup: 2, withheldEnv: 2, networkNamespace: 2, hostname: 2 },
  },
  logs: { directory: 1, name: 1, maxFiles: 1, maxFileBytes: 1 },
  isolation: {
    ...{ taskDirectory: 1, sharedDirectory: 1, readOnlyBinds: 1, hidden: 1 },
    ...{ privatePids: 1, privateIpc: 1, capabilities: 1, mounts: 2 },
  },
};
