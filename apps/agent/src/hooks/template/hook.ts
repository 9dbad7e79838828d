import { isDeepStrictEqual } from "node:util";
import type { Release } from "@cgwarden/core";
import { Serial } from "@cgwarden/core/util";
import { type Kept, KeptSecrets } from "../../allocdir/kept-secrets.ts";
import { messageOf, UserError } from "../../model/errors.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { Additions, Hook, TaskScope } from "../../ports/hook.ts";
import { Latch } from "../../util/latch.ts";
import { unlessAborted } from "../../util/waiting.ts";
import { Announcer } from "./announcer.ts";
import { Programs } from "./programs.ts";
import { Quiet, waitOf } from "./quiet.ts";
import { describeShortfall, fatalProblem } from "./shortfall.ts";
import {
  type Draft,
  digestOf,
  type Owner,
  RenderError,
  type Shared,
  TemplateFile,
  type Version,
} from "./template-file.ts";
import { Watches } from "./watches.ts";

/** Data that comes sooner is not worth an event. */
const REPORT_AFTER_MS = 1000;
/** The local catalogue fills as the other tasks are restored. */
const AFTER_RESTORE = { minMs: 1000, maxMs: 1000 };
const AFTER_FAILED_WRITE = { minMs: 10_000, maxMs: 10_000 };

/** For the next agent, by template. A digest could give a short secret away, so it is kept as one. */
type KeptVersions = readonly ((Version & { readonly isUntold: boolean }) | null)[];

export function templateHooks(context: FeatureContext): (scope: TaskScope) => Hook {
  const { functionDenylist, retry } = context.config.client.template;
  const shared = { context, programs: new Programs(functionDenylist), watches: new Watches(context.clock, retry) };
  const kept = new KeptSecrets(context);
  return (scope) => new TemplateHook(shared, scope, () => kept.of(scope, "template versions"));
}

/** Writes a task's templates before it starts, and keeps them up to date until it has ended for good. */
class TemplateHook implements Hook, Owner {
  readonly shared: Shared;
  readonly scope: TaskScope;
  additions: Additions = {};
  isOver = false;
  readonly #kept: () => Kept<KeptVersions>;
  readonly #templates: readonly TemplateFile[];
  /** To be rendered. */
  readonly #due = new Set<TemplateFile>();
  readonly #quiet: Quiet<TemplateFile>;
  readonly #announcer: Announcer;
  readonly #serial = new Serial();
  /** While a start waits for data. */
  #woken: Latch | undefined;
  #isRestored = false;
  #mayHaveKept = false;
  #cancelReport: Release | undefined;
  #reported = "";

  constructor(shared: Shared, scope: TaskScope, kept: () => Kept<KeptVersions>) {
    const { clock } = shared.context;
    this.shared = shared;
    this.scope = scope;
    this.#kept = kept;
    this.#templates = (scope.task.Templates ?? []).map((block) => new TemplateFile(this, block));
    this.#announcer = new Announcer(scope, clock, () => this.#remember());
    this.#quiet = new Quiet(clock, (template) => {
      this.#due.add(template);
      // One change wakes its templates one by one, and they should be written and announced together.
      queueMicrotask(() => void this.#serial.run(() => this.#refresh()));
    });
  }

  prestart(earlier: Additions, signal: AbortSignal): Promise<Additions> {
    return this.#serial.run(async () => {
      const hasNewEnv = !isDeepStrictEqual(earlier.env, this.additions.env);
      this.additions = earlier;
      this.#isRestored = false;
      const awaited = new Set<TemplateFile>();
      for (const template of this.#templates) {
        const isKept = template.block.Once && template.version && (await template.onDisk()) !== undefined;
        const isNew = !isKept && (hasNewEnv || template.block.Once || !template.isCurrent);
        if (isNew || this.scope.task.RestartPolicy.RenderTemplates) awaited.add(template);
      }
      for (const template of awaited) template.reload();
      // The others are brought up to date too, but a source that is away does not hold up their task.
      for (const template of this.#templates) if (template.watches.length > 0) this.#due.add(template);
      for (const template of [...awaited, ...this.#quiet.takeAll()]) this.#due.add(template);
      await this.#waitFor(awaited, signal);
      this.#announcer.untold.clear();
      this.#remember();
      return this.#variables();
    });
  }

  async restore(earlier: Additions): Promise<Additions> {
    this.additions = earlier;
    this.#isRestored = this.#mayHaveKept = true;
    const versions = this.#kept().read();
    for (const [index, template] of this.#templates.entries()) {
      template.version = versions?.[index] ?? undefined;
      if (versions?.[index]?.isUntold) this.#announcer.untold.add(template);
      // The task may have changed or removed the file.
      await template.recall().catch(() => {});
    }
    return this.#variables();
  }

  running(signal: AbortSignal): void {
    this.#announcer.run = signal;
    if (!this.#isRestored) return void this.#announcer.tell();
    this.#isRestored = false;
    for (const template of this.#templates) if (!template.block.Once) this.#quiet.touch(template, AFTER_RESTORE);
  }

  detach(): void {
    this.isOver = true;
    this.#quiet.takeAll();
    this.#cancelReport?.();
    for (const template of this.#templates) template.release();
  }

  async stop(): Promise<void> {
    this.detach();
    await this.#serial.run(() => {});
    // With no record that this agent made, an earlier one may still have made one.
    if (this.#mayHaveKept || !this.#templates.some(({ version }) => version)) this.#kept().remove();
  }

  onValue(template: TemplateFile): void {
    if (this.#woken) {
      this.#due.add(template);
      this.#woken.open();
      return;
    }
    // What it lacked is part of a change that has had its wait.
    const isUnfinished = template.missing.length > 0;
    const wait = isUnfinished
      ? { minMs: 0, maxMs: 0 }
      : waitOf(template.block, this.shared.context.config.client.template);
    this.#quiet.touch(template, wait);
  }

  onProblem(): void {
    const fatal = fatalProblem(this.#templates, false);
    if (this.#woken) this.#woken.open();
    else if (fatal) this.#fail(fatal);
    this.#reportSoon();
  }

  async #waitFor(awaited: Set<TemplateFile>, signal: AbortSignal): Promise<void> {
    try {
      while (awaited.size > 0 || this.#due.size > 0) {
        signal.throwIfAborted();
        const woken = new Latch();
        this.#woken = woken;
        for (const template of await this.#renderDue(awaited)) awaited.delete(template);
        if (awaited.size === 0) continue;
        const fatal = fatalProblem([...awaited], true);
        if (fatal) throw new UserError(fatal);
        await unlessAborted(woken.promise, signal);
      }
    } finally {
      this.#woken = undefined;
      for (const template of awaited) template.isCurrent = false;
    }
  }

  async #refresh(): Promise<void> {
    const due = [...this.#due];
    if (due.length === 0) return;
    try {
      await this.#renderDue(new Set());
      void this.#announcer.tell();
    } catch (error) {
      if (this.isOver) return;
      // What an earlier agent rendered is no reason to end a task that runs well.
      if (error instanceof RenderError && due.every(({ isCurrent }) => isCurrent)) return this.#fail(error.message);
      this.#report(`${messageOf(error)}; trying again`);
      for (const template of due) this.#quiet.touch(template, AFTER_FAILED_WRITE);
    }
  }

  /** Writes those that have their data and have changed, or are `forced`. Returns all that had their data. */
  async #renderDue(forced: ReadonlySet<TemplateFile>): Promise<TemplateFile[]> {
    const due = this.#templates.filter((template) => this.#due.delete(template));
    const drafts = new Map<TemplateFile, Draft>();
    for (const template of due) {
      const draft = await template.render();
      if (draft) drafts.set(template, draft);
    }
    const changed = new Map<TemplateFile, Draft>();
    for (const [template, draft] of drafts) {
      if (forced.has(template) || (await this.#hasChanged(template, draft))) changed.set(template, draft);
    }
    if (this.isOver) return [];
    if (changed.size > 0) await this.#write(changed);
    for (const [template, draft] of drafts) template.accept(draft, changed.has(template));
    this.#reportSoon();
    return [...drafts.keys()];
  }

  async #hasChanged(template: TemplateFile, draft: Draft): Promise<boolean> {
    if (template.isCurrent) return draft.text !== template.version?.text;
    if (!draft.data) return false;
    if (this.#announcer.untold.has(template)) return true;
    // Text that differs though its data does not, as with a timestamp, is no change.
    if (template.version) return draft.text !== template.version.text && draft.data !== template.version.data;
    return draft.text !== digestOf((await template.onDisk()) ?? "\0");
  }

  async #write(changed: ReadonlyMap<TemplateFile, Draft>): Promise<void> {
    const { allocation, folder } = this.scope;
    const files = [...changed.values()].map(({ file }) => file);
    if (!this.#woken) this.#remember(changed);
    await this.shared.context.folders.write(allocation.ID, folder, files);
    for (const template of changed.keys()) this.#announcer.untold.add(template);
  }

  /** `changing` are about to be written. */
  #remember(changing?: ReadonlyMap<TemplateFile, Draft>): void {
    if (this.isOver || !this.#templates.some(({ version }) => version?.data)) return;
    const versions = this.#templates.map((template) => {
      const isUntold = changing?.has(template) || this.#announcer.untold.has(template);
      return template.version ? { ...template.version, isUntold } : null;
    });
    this.#mayHaveKept = true;
    this.#kept().write(versions);
  }

  #variables(): Additions {
    return { env: new Map(this.#templates.flatMap(({ env }) => Object.entries(env ?? {}))) };
  }

  #reportSoon(): void {
    if (this.#cancelReport || this.isOver) return;
    if (!describeShortfall(this.#templates)) {
      this.#reported = "";
      return;
    }
    this.#cancelReport = this.shared.context.clock.after(REPORT_AFTER_MS, () => {
      this.#cancelReport = undefined;
      this.#report(describeShortfall(this.#templates));
    });
  }

  #report(message: string): void {
    if (message && message !== this.#reported)
      this.scope.emit({ Type: "Template", DisplayMessage: message, Details: {} });
    this.#reported = message;
  }

  #fail(message: string): void {
    this.detach();
    this.scope.fail({ Type: "Killing", DisplayMessage: message, Details: {} });
  }
}
