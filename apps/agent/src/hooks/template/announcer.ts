import { type Clock, sleep } from "@cgwarden/core";
import { applyChangeModes } from "../../access/change-mode.ts";
import { toMilliseconds } from "../../model/units.ts";
import type { TaskScope } from "../../ports/hook.ts";
import type { TemplateFile } from "./template-file.ts";

/** Applies the `change_mode` of a task's changed templates, together and after their `splay`. */
export class Announcer {
  /** Their files have changed, and the task has yet to hear. */
  readonly untold: Set<TemplateFile> = new Set();
  /** Of the task's present run. */
  run: AbortSignal | undefined;
  readonly #scope: TaskScope;
  readonly #clock: Clock;
  readonly #onTold: () => void;
  #isBusy = false;

  constructor(scope: TaskScope, clock: Clock, onTold: () => void) {
    this.#scope = scope;
    this.#clock = clock;
    this.#onTold = onTold;
  }

  async tell(): Promise<void> {
    if (this.#isBusy) return;
    this.#isBusy = true;
    for (let { run } = this; run && !run.aborted && this.#ready().length > 0; { run } = this) {
      const acting = this.#ready().filter(({ block }) => block.ChangeMode !== "noop");
      const splayMs = Math.max(0, ...acting.map(({ block }) => toMilliseconds(block.Splay)));
      if (splayMs > 0) await sleep(this.#clock, Math.random() * splayMs, run);
      if (run.aborted) continue;
      const changed = this.#ready();
      const modes = changed.map(({ block }) => block);
      const restarts = modes.some(({ ChangeMode }) => ChangeMode === "restart");
      const message = restarts ? "Template with change_mode restart re-rendered" : "Template re-rendered";
      // Until the next run starts, a restart is still owed, also by the next agent.
      if (restarts) this.run = undefined;
      else for (const template of changed) this.untold.delete(template);
      await applyChangeModes(this.#scope, this.#clock, modes, { source: "Template", message });
      if (!run.aborted) this.#onTold();
    }
    this.#isBusy = false;
  }

  /** One that an earlier agent left untold may not have been written, so it is rendered first. */
  #ready(): TemplateFile[] {
    return [...this.untold].filter(({ isCurrent }) => isCurrent);
  }
}
