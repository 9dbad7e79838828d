import type { Readable, Writable } from "node:stream";
import type { Membership, Release, Stats } from "@cgwarden/core";

/** The parent of all tasks: the keeper for the agent, this process for `run`. */
export interface TaskHost {
  /** For a host in another process: why it can start nothing for now, if so. */
  readonly stall?: { readonly problem: string | undefined; readonly changes: { add(listener: () => void): Release } };
  /**
   * Starts one run of a task. It rejects with the reason when the program cannot start (a missing command, an unknown
   * user). An `id` that the host knows already gives that run, never a second one.
   */
  start(launch: TaskLaunch): Promise<TaskProcess>;
  /**
   * The run that an earlier agent started, alive or with its exit kept. If the host has no record of it but
   * `cgroupPids` has processes, the oldest is taken for the task. Otherwise `undefined`.
   */
  recover(launch: TaskLaunch, cgroupPids: readonly number[]): Promise<TaskProcess | undefined>;
  /** Forgets each ended run that is not in `ids`. */
  retain(ids: ReadonlySet<string>): Promise<void>;
  /** Puts a tmpfs on an isolated task's `secrets` folder. Both calls may be repeated. */
  mountSecrets(directory: string, sizeMB: number): Promise<void>;
  unmountSecrets(directory: string): Promise<void>;
  /** Something that the run's user should hear of, such as log lines that may be lost. */
  onNotice(listener: (id: string, message: string) => void): Release;
  /** Lets go, leaving the tasks as they are. */
  close(): Promise<void>;
}

/** Plain data, so it can cross a socket. */
export interface TaskLaunch {
  /** `<alloc>.<escaped task>.<run number>`: unique, and safe as a file name. */
  readonly id: string;
  /** A bare command is looked for in `searchFirst`, then on `env.PATH`, as the task would see them. */
  readonly argv: readonly string[];
  readonly searchFirst: readonly string[];
  /** With `user`, the host adds `HOME`, `USER` and `LOGNAME` where they are absent. */
  readonly env: Readonly<Record<string, string>>;
  /** As the task sees it. */
  readonly cwd: string;
  readonly user?: string;
  readonly cgroup?: Membership;
  /** In place of `cgroup`: one that may hold others' processes, so its members say nothing about the task. */
  readonly foreignCgroup?: Membership;
  /** Those of `HOME`, `USER` and `LOGNAME` that the host must not add. */
  readonly withheldEnv?: readonly string[];
  readonly oomScoreAdj?: number;
  /** Absent when logs are disabled. */
  readonly logs?: LogFiles;
  readonly isolation?: Isolation;
  /** The file of a network namespace to run in. */
  readonly networkNamespace?: string;
  readonly hostname?: string;
}

/** Output goes to `<directory>/<name>.<stdout|stderr>.<n>`, carrying on from an earlier run's files. */
export interface LogFiles {
  readonly directory: string;
  readonly name: string;
  readonly maxFiles: number;
  readonly maxFileBytes: number;
}

/** From a reader of output that is behind: resolves once it can take more. */
export type Backlog = Promise<void> | undefined;

/** What the `exec` driver adds. */
export interface Isolation {
  /** Each of its entries, such as `local`, `secrets` and `tmp`, appears in `/`, which is itself a tmpfs. */
  readonly taskDirectory: string;
  /** Becomes `/alloc`. */
  readonly sharedDirectory: string;
  /** Host path to the path inside, bound read-only. A path that the host lacks is left out. */
  readonly readOnlyBinds: Readonly<Record<string, string>>;
  /** Host paths that the task must not see even where a bind covers them, such as the agent's data folder. */
  readonly hidden: readonly string[];
  /** Over all of that. One inside another bind needs its mount point to be there. */
  readonly mounts?: readonly { readonly source: string; readonly target: string; readonly readOnly: boolean }[];
  readonly privatePids: boolean;
  readonly privateIpc: boolean;
  /** Lower-case names without `cap_`, or `all`. */
  readonly capabilities: readonly string[];
}

export interface TaskProcess {
  readonly pid: number;
  /** If an engine has given it a cgroup of its own: whether that lies inside the task's. */
  readonly ownCgroup?: "inside" | "outside";
  /** A container's own address, for `address_mode = "driver"`. It is empty in a network of the host's or the group's. */
  readonly network?: DriverNetwork | undefined;
  /** What stops it where the job names no `kill_signal`. SIGINT by default. */
  readonly stopSignal?: NodeJS.Signals | undefined;
  /** The end of the main process. It never rejects. */
  readonly exited: Promise<TaskExit>;
  /** Signals the main process. One that has ended is no error. */
  signal(signal: NodeJS.Signals): Promise<void>;
  /** Brings its own cgroup in step with the task's limits. */
  updateLimits?(): Promise<void>;
  /** For a task with no cgroup, or one of its own: kills its process group and what else of it can be found, and waits for that. */
  killTree(): Promise<void>;
  /** For a task that is not in our cgroups: what procfs or its engine shows. */
  stats(): Promise<Stats>;
  /** Runs a command in the task's cgroup and namespaces, as its user, with its environment. */
  exec(request: ExecRequest): Promise<ExecSession>;
  /** Once no process of the run is left: resolves when all that it wrote is in its logs. */
  flushLogs(): Promise<void>;
  /** The exit is recorded, so the host may forget the run. */
  acknowledge(): Promise<void>;
}

export interface DriverNetwork {
  readonly address: string;
  /** Port labels to the ports inside. */
  readonly portMap?: Readonly<Record<string, number>>;
  /** Whether `address_mode = "auto"` means this address. */
  readonly autoAdvertise?: boolean;
}

/** `signal` is a number. With neither field, the status is unknown: the task's parent died before it. */
export interface TaskExit {
  readonly code?: number;
  readonly signal?: number;
  /** Its engine saw an OOM kill, which our counter misses outside our cgroups and on v1. */
  readonly oomKilled?: boolean;
}

export interface ExecRequest {
  readonly argv: readonly string[];
  readonly tty: boolean;
  /** Where the task is now, which differs from its launch once it has gained or lost reserved cores. */
  readonly cgroup?: Membership;
}

export interface ExecSession {
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Absent on a terminal. */
  readonly stderr?: Readable;
  readonly exited: Promise<TaskExit>;
  resize(rows: number, columns: number): void;
  /** Ends the command, as when its caller has vanished. */
  kill(): void;
}
