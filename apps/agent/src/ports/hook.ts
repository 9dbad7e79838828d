import type { JobFeatures, Resolver, Task } from "@cgwarden/jobspec";
import type { Allocation, EventDraft, NetworkStatus } from "../model/allocation.ts";
import type { CheckResult } from "../model/service.ts";
import type { FeatureContext } from "./feature-context.ts";
import type { TaskFolder } from "./folders.ts";
import type { DriverNetwork, TaskProcess } from "./task-host.ts";
import type { VaultSession } from "./vault.ts";

/** A hook's row in the table of features. It is always loaded, so small. */
export interface HookEntry<Scope extends AllocationScope> {
  /** Its key in the stored record, so never renamed. */
  readonly name: string;
  /** The job blocks that it runs, such as `task.template`. A block that no entry names is refused. */
  readonly blocks: readonly string[];
  wanted(scope: Scope): boolean;
  /** Whether an update in place may add its block. It then gets `restore` and `running`. */
  readonly joinsInPlace?: boolean;
  /** For the hook that renders templates. */
  readonly loadTemplateCheck?: JobFeatures["loadTemplateCheck"];
  /** Called once, for the first scope that wants it. What it gives is called for each. */
  load(context: FeatureContext): Promise<(scope: Scope, saved: SavedState) => Hook>;
}

/** One feature's part in one task or allocation. When the agent exits, the signals abort and no `stop` runs. */
export interface Hook {
  /**
   * Before each run of a task. For an allocation, before the first run that each agent starts, so other tasks may be
   * running. It may be slow, and holds up no other allocation. On a stop `signal` aborts, and it should reject with an
   * `AbortError`. Any other failure fails the start, which the restart policy repeats if the errno is a passing one.
   */
  prestart?(earlier: Additions, signal: AbortSignal): Promise<Additions>;
  /**
   * For what an earlier agent may have started: gives what `prestart` gave, from this host alone. A failure is logged,
   * and the run is looked for all the same.
   */
  restore?(earlier: Additions): Promise<Additions>;
  /** After either, once it runs. Starts watches, checks and renewals, which end with `signal`. */
  running?(signal: AbortSignal): void;
  /** The allocation has changed in place while it runs. No health is judged meanwhile, so it should be quick. */
  update?(): Promise<void>;
  /** A task's run has ended, or was found to have. */
  exited?(): void;
  /** What keeps the allocation from being healthy by its checks, if anything. See `healthChanged`. */
  healthProblem?(): string | undefined;
  checks?(): readonly CheckResult[];
  /** Before `shutdown_delay`, if a task is running. The stop goes on once `signal` aborts, which is after a few seconds. */
  prekill?(signal: AbortSignal): Promise<void>;
  /** Once no process is left. In reverse order, and repeated until it works. `prestart` may never have run. */
  stop?(): Promise<void>;
  /** The agent is exiting: a task's hook ends what it keeps up between runs, and undoes nothing. */
  detach?(): void;
}

/** For the driver and for later hooks. Never stored, as it may hold secrets. */
export interface Additions {
  /** On top of the task's `env` block. */
  readonly env?: ReadonlyMap<string, string>;
  /** Those of all hooks add up. */
  readonly mounts?: readonly AddedMount[];
  readonly network?: SharedNetwork;
  readonly vault?: VaultSession;
  /** By the whole name, `secret.NAME.KEY`. They fill in `${...}`, and are in no environment. */
  readonly secrets?: ReadonlyMap<string, string>;
}

export interface AddedMount {
  /** On the host. */
  readonly source: string;
  /** As the task sees it. */
  readonly target: string;
  readonly readOnly: boolean;
  /** For a container. Absent, no later mount passes either way. */
  readonly propagation?: "host-to-task" | "bidirectional" | undefined;
  /** For a container: `z`, `Z`, or empty for none. Absent for the plugin's. */
  readonly selinuxLabel?: string | undefined;
}

/** The network namespace that an allocation's tasks join. */
export interface SharedNetwork {
  readonly namespacePath: string;
  /** Empty if it has none. */
  readonly address: string;
  readonly addressV6?: string | undefined;
  readonly interfaceName?: string | undefined;
  readonly hostname?: string | undefined;
}

/** JSON in the allocation's record, until `stop` has worked. */
export interface SavedState {
  get(): unknown;
  /** Resolves once it is durable, so call it before making what must be undone. It rejects if the write fails. */
  set(value: unknown): Promise<void>;
}

export interface AllocationScope {
  /** Always the latest. */
  readonly allocation: Allocation;
  /** The allocation's folder. */
  readonly directory: string;
  /** For an allocation, on each task that has not ended, or on all once they have. */
  emit(event: EventDraft): void;
  /** Restarts what is running. Only a failure counts against the restart policy. */
  restart(reason: EventDraft, options?: { readonly isFailure: boolean }): void;
  /** When the latest of its main processes started, or `undefined` while it has none. */
  runningSinceMs(): number | undefined;
  /** Whether the allocation is on its way out. */
  isStopping(): boolean;
  /** Whether a deployment or a drain has yet to hear if the allocation is healthy. */
  isHealthAwaited(): boolean;
  /** Call it when `healthProblem` has come or gone. */
  healthChanged(): void;
}

/** What a hook of the whole allocation has. */
export interface SharedScope extends AllocationScope {
  taskFolders(): TaskFolder[];
  taskNamed(name: string): TaskScope | undefined;
  /** Whether any of its tasks has had a process, under this agent or an earlier one. */
  hasRun(): boolean;
  /**
   * This allocation, then in turn each predecessor on this node that was replaced before it ever ran. So the last one's
   * predecessor has the data. The folders of all these stay until `prestart` has ended.
   */
  lineage(): Allocation[];
  /** For the API and the servers. It is stored, and stays after the allocation has ended. */
  reportNetwork(status: NetworkStatus): void;
  /** The allocation's variables and the node's, with none of a task's. */
  variables(additions?: Additions): Resolver;
}

/** `signal` and `exec` reject while the task has no process. */
export interface TaskScope extends AllocationScope, Pick<TaskProcess, "signal" | "exec"> {
  readonly task: Task;
  readonly folder: TaskFolder;
  /** Marks the task as failed and stops it for good. */
  fail(reason: EventDraft): void;
  /** From now on, the strings in `value` are cut out of the task's events. */
  conceal(value: unknown): void;
  /** Of the live run, if it has an address of its own. */
  readonly driverNetwork: DriverNetwork | undefined;
  /** The task's variables and the node's, with folders named as the task sees them or as the host does. */
  variables(additions: Additions, view: "task" | "host"): Resolver;
}
