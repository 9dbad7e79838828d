import type { Limits, Release } from "@cgwarden/core";
import type { Task } from "@cgwarden/jobspec";
import type { LimitSettings } from "../model/limit-settings.ts";
import type { DriverStatus } from "../model/local-node.ts";
import type { PlacedTask } from "../model/placed-task.ts";
import type { FeatureContext } from "./feature-context.ts";
import type { Additions } from "./hook.ts";
import type { TaskLaunch, TaskProcess } from "./task-host.ts";

/** A driver's row in the table of features. It is always loaded, so small: admission and the node's record need it. */
export interface DriverEntry<Config extends LimitSettings = LimitSettings> {
  readonly name: string;
  readonly capabilities: DriverCapabilities;
  /** Whether it may hold runs that no record names. If not, it is loaded for the first task that names it. */
  loadsAtStart?(context: FeatureContext): boolean;
  /** It never rejects. `last` is its previous answer. */
  probe(context: FeatureContext, last?: DriverStatus, signal?: AbortSignal): Promise<DriverStatus>;
  /** Whether its health can change while the agent runs, so that `probe` is repeated. */
  isWatched?(context: FeatureContext): boolean;
  /** The limits that the operator sets where the task has none. */
  defaultLimits?(context: FeatureContext): Pick<LimitSettings, "pidsLimit">;
  /** Whether the operator or the job has the task run in no cgroup of ours. */
  skipsCgroups?(context: FeatureContext, task: Task): boolean;
  /** The optional settings that it honours, as `JobFeatures` names them. */
  readonly blocks?: readonly string[];
  /** Pure. It throws if the task's `config` is wrong. At run time, `fill` gives the text for each `${name}`. */
  readConfig(task: Task, fill?: (text: string) => string): Config;
  /** Why this node will not run the task. */
  refusals(task: Task, config: Config, context: FeatureContext): string[];
  /** Entries that share this function share one driver. */
  load(context: FeatureContext): Promise<Driver<Config>>;
}

export interface DriverCapabilities {
  /**
   * What the task sees as `/`. Unless it is the host's, its folders are `/alloc`, `/local` and `/secrets`. An `image`
   * has its own users and environment, and an engine that starts it, so its driver paces its own starts.
   */
  readonly filesystem: "host" | "chroot" | "image";
  /** For a task that names none. Absent for the agent's own. */
  readonly defaultUser?: string;
}

/** Starts and finds the runs of tasks. The runner makes the cgroup, and decides when. */
export interface Driver<Config = LimitSettings> {
  /** Slow work before each run, such as a pull. It holds up no other task. */
  prepare?(run: RunSpec<Config>, signal: AbortSignal): Promise<void>;
  /** An `id` that has started gives that run, never a second. */
  start(run: RunSpec<Config>, signal?: AbortSignal): Promise<TaskProcess>;
  /** The run that an earlier agent started, alive or with its exit kept until `acknowledge`. */
  recover(run: RunSpec<Config>, cgroupPids: readonly number[]): Promise<TaskProcess | undefined>;
  /** Forgets each ended run that is not in `ids`. */
  retain(ids: ReadonlySet<string>): Promise<void>;
  /** Something that the run's user should hear of, such as log lines that may be lost. */
  onNotice(listener: (id: string, message: string) => void): Release;
  /** The shared cores may have changed: resolves once the runs that are outside our cgroups keep to them. */
  followCores?(): Promise<void>;
  /** Lets go, leaving the runs as they are. */
  close?(): Promise<void>;
}

export interface RunSpec<Config = LimitSettings> extends Pick<TaskLaunch, "id" | "env" | "user" | "logs" | "cgroup"> {
  readonly config: Config;
  /** A task that sees the host's files gets none of these, so a hook must refuse it or say so. */
  readonly mounts?: Additions["mounts"];
  readonly network?: Additions["network"];
  /** On the host. It holds `local` and `secrets`. */
  readonly taskDirectory: string;
  /** On the host: the `alloc` folder. */
  readonly sharedDirectory: string;
  readonly placed: PlacedTask;
  readonly confinement: RunConfinement;
}

/** For a driver whose runs get a cgroup from an engine. Each answer is the latest. */
export interface RunConfinement {
  /** False if the operator has turned cgroups off, or lets a task run without the limits that cannot be enforced. */
  readonly isStrict: boolean;
  limits(): Limits;
  /** The list of cores that the task may run on: its own, or the shared ones. */
  allowedCores(): Promise<string | undefined>;
  /** What an engine takes as the parent of a container that is to lie inside the task's cgroup. */
  containerParent(): Promise<string | undefined>;
}
