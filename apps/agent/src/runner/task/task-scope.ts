import { join } from "node:path";
import type { Resolver, Task } from "@cgwarden/jobspec";
import type { Allocation, EventDraft } from "../../model/allocation.ts";
import { UserError } from "../../model/errors.ts";
import { folderName } from "../../model/task-names.ts";
import type { TaskFolder } from "../../ports/folders.ts";
import type { Additions, TaskScope } from "../../ports/hook.ts";
import type { DriverNetwork, ExecRequest, ExecSession, TaskProcess } from "../../ports/task-host.ts";
import { Concealer } from "../../util/concealer.ts";
import type { TaskConfinement } from "../cgroup/task-confinement.ts";
import type { LiveTask } from "../live-task.ts";
import type { RunnerContext } from "../options.ts";
import { type EnvironmentInputs, resolverFor, taskEnvironment } from "./task-environment.ts";

const INSIDE = { taskDirectory: "", sharedDirectory: "/alloc" } as const;

/** A task as it is to the outside: its folders, its variables and its process. */
export class RunnerTaskScope implements TaskScope {
  /** The list that the task holds, once that is known. */
  cores: string | undefined;
  readonly #context: RunnerContext;
  readonly #task: LiveTask;
  readonly #confinement: TaskConfinement;
  #concealer: Concealer | undefined;

  constructor(context: RunnerContext, task: LiveTask, confinement: TaskConfinement) {
    this.#context = context;
    this.#task = task;
    this.#confinement = confinement;
  }

  get allocation(): Allocation {
    return this.#task.placed.allocation;
  }

  get task(): Task {
    return this.#task.placed.task;
  }

  get directory(): string {
    return this.#context.folders.pathOf(this.allocation.ID);
  }

  get folder(): TaskFolder {
    const { Name, User, Resources } = this.task;
    const { filesystem, defaultUser } = this.#context.features.capabilities(this.task);
    if (filesystem === "image") {
      const { isRoot } = this.#context.features.context;
      return { task: Name, anyUser: true, isolated: isRoot, secretsMB: Resources.SecretsMB };
    }
    return { task: Name, user: User || defaultUser, isolated: filesystem !== "host", secretsMB: Resources.SecretsMB };
  }

  get onHost(): { readonly taskDirectory: string; readonly sharedDirectory: string } {
    const { directory } = this;
    return { taskDirectory: join(directory, folderName(this.task.Name)), sharedDirectory: join(directory, "alloc") };
  }

  environment(additions: Additions, view: "task" | "host"): { env: Map<string, string>; resolve: Resolver } {
    const { node, nodeVariable, inheritedEnv, enforcement, features } = this.#context;
    const { filesystem } = features.capabilities(this.task);
    const isolated = filesystem !== "host";
    const { taskDirectory, sharedDirectory } = isolated && view === "task" ? INSIDE : this.onHost;
    const inputs: EnvironmentInputs = {
      ...{ node, nodeVariable, isolated, sharedDirectory },
      inherited: filesystem === "image" ? new Map() : inheritedEnv,
      cgroupParent: enforcement.cgroups?.parent,
      cores: this.cores,
      network: additions.network,
      secrets: additions.secrets,
      taskRoot: taskDirectory,
    };
    const env = taskEnvironment(this.#task.placed, inputs);
    for (const [name, value] of additions.env ?? []) env.set(name, value);
    return { env, resolve: resolverFor(env, inputs) };
  }

  variables(additions: Additions, view: "task" | "host"): Resolver {
    return this.environment(additions, view).resolve;
  }

  emit(event: EventDraft): void {
    this.#task.emit(event);
  }

  conceal(value: unknown): void {
    this.#concealer ??= new Concealer();
    this.#concealer.add(value);
  }

  withoutSecrets(event: EventDraft): EventDraft {
    // Tools match on the type, which never quotes anything.
    return this.#concealer ? { ...this.#concealer.hideIn(event), Type: event.Type } : event;
  }

  restart(reason: EventDraft, options?: { readonly isFailure: boolean }): void {
    if (this.#task.process) this.#task.restart(reason, options);
  }

  fail(reason: EventDraft): void {
    if (this.#task.record.finished) return;
    this.#task.emit({ ...reason, Details: { ...reason.Details, fails_task: "true" }, FailsTask: true });
    void this.#task.stop();
  }

  get driverNetwork(): DriverNetwork | undefined {
    return this.#task.process?.network;
  }

  runningSinceMs(): number | undefined {
    return this.#task.process && this.#task.record.state.startedAtMs;
  }

  isStopping(): boolean {
    return this.#task.shared.isStopping();
  }

  isHealthAwaited(): boolean {
    return this.#task.shared.isHealthAwaited();
  }

  healthChanged(): void {
    this.#task.shared.healthChanged();
  }

  async signal(signal: NodeJS.Signals): Promise<void> {
    await this.#live().signal(signal);
  }

  async exec(request: ExecRequest): Promise<ExecSession> {
    return this.#live().exec({ ...request, cgroup: this.#confinement.group?.membership });
  }

  #live(): TaskProcess {
    if (this.#task.process) return this.#task.process;
    throw new UserError(`task ${JSON.stringify(this.task.Name)} is not running`);
  }
}
