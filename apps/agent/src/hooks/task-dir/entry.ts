import type { AllocationFolders } from "../../ports/folders.ts";
import type { Additions, Hook, HookEntry, TaskScope } from "../../ports/hook.ts";

/** Makes the task's folders. Every task wants it, so it loads with the agent. */
export const taskDir: HookEntry<TaskScope> = {
  name: "task-dir",
  blocks: [],
  wanted: () => true,
  load:
    async ({ folders }) =>
    (scope) =>
      new TaskDirHook(folders, scope),
};

class TaskDirHook implements Hook {
  readonly #folders: AllocationFolders;
  readonly #scope: TaskScope;
  #built = false;

  constructor(folders: AllocationFolders, scope: TaskScope) {
    this.#folders = folders;
    this.#scope = scope;
  }

  async prestart(): Promise<Additions> {
    if (!this.#built) await this.#folders.build(this.#scope.allocation.ID, this.#scope.folder);
    this.#built = true;
    return {};
  }

  stop(): Promise<void> {
    return this.#folders.release(this.#scope.allocation.ID, this.#scope.folder);
  }
}
