import type { Release } from "@cgwarden/core";
import type { Task } from "@cgwarden/jobspec";
import type { LimitSettings } from "../model/limit-settings.ts";
import type { DriverStatus } from "../model/local-node.ts";
import type { FeatureContext } from "./feature-context.ts";
import type { TaskLaunch, TaskProcess } from "./task-host.ts";

/** A driver's row in the table of features. It is always loaded, so small: admission and the node's record need it. */
export interface DriverEntry<Config extends LimitSettings = LimitSettings> {
  readonly name: string;
  readonly capabilities: DriverCapabilities;
  /** Otherwise it is loaded for the first task that names it, and `retain` is called only if a live task does. */
  readonly loadsAtStart?: boolean;
  probe(context: FeatureContext): Promise<DriverStatus>;
  /** Whether the operator has had this driver's tasks run with no cgroup. */
  skipsCgroups?(context: FeatureContext): boolean;
  /** Pure. It throws if the task's `config` is wrong. At run time, `fill` gives the text for each `${name}`. */
  readConfig(task: Task, fill?: (text: string) => string): Config;
  /** Why this node will not run the task. */
  refusals(task: Task, config: Config, context: FeatureContext): string[];
  /** Entries that share this function share one driver. */
  load(context: FeatureContext): Promise<Driver<Config>>;
}

export interface DriverCapabilities {
  /** What the task sees as `/`. Under `chroot`, its folders are `/alloc`, `/local` and `/secrets`. */
  readonly filesystem: "host" | "chroot";
  /** For a task that names none. Absent for the agent's own. */
  readonly defaultUser?: string;
}

/** Starts and finds the runs of tasks. The runner makes the cgroup, and decides when. */
export interface Driver<Config = LimitSettings> {
  /** Slow work before each run, such as a pull. It holds up no other task. */
  prepare?(config: Config, signal: AbortSignal): Promise<void>;
  /** An `id` that has started gives that run, never a second. */
  start(run: RunSpec<Config>): Promise<TaskProcess>;
  /** The run that an earlier agent started, alive or with its exit kept until `acknowledge`. */
  recover(run: RunSpec<Config>, cgroupPids: readonly number[]): Promise<TaskProcess | undefined>;
  /** Forgets each ended run that is not in `ids`. */
  retain(ids: ReadonlySet<string>): Promise<void>;
  /** Something that the run's user should hear of, such as log lines that may be lost. */
  onNotice(listener: (id: string, message: string) => void): Release;
}

export interface RunSpec<Config = LimitSettings> extends Pick<TaskLaunch, "id" | "env" | "user" | "logs" | "cgroup"> {
  readonly config: Config;
  /** On the host. It holds `local` and `secrets`. */
  readonly taskDirectory: string;
  /** On the host: the `alloc` folder. */
  readonly sharedDirectory: string;
}
