import { createHash } from "node:crypto";
import { join } from "node:path";
import { FunctionError, fromBytes, TemplateError, toBytes } from "@cgwarden/gotemplate";
import { interpolate, parseEnvFile, type Template } from "@cgwarden/jobspec";
import { confine } from "../../allocdir/task-path.ts";
import { messageOf, UserError } from "../../model/errors.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { TaskFile } from "../../ports/folders.ts";
import type { Additions, TaskScope } from "../../ports/hook.ts";
import type { Program, Programs } from "./programs.ts";
import { fileReader } from "./read-file.ts";
import type { Query } from "./sources/source.ts";
import { inTurn } from "./turns.ts";
import type { Reader, Watch, Watches } from "./watches.ts";

const MOST_QUERIES = 2000;

/** What all templates of a node share. */
export interface Shared {
  readonly context: FeatureContext;
  readonly programs: Programs;
  readonly watches: Watches;
}

export interface Owner {
  readonly shared: Shared;
  readonly scope: TaskScope;
  readonly additions: Additions;
  readonly isOver: boolean;
  onValue(template: TemplateFile): void;
  onProblem(): void;
}

/** Digests of a file's text, and of the data that gave it. */
export interface Version {
  readonly text: string;
  /** Absent if it read nothing that can change. */
  readonly data: string | undefined;
  readonly hasSecrets: boolean;
}

export interface Draft extends Version {
  readonly file: TaskFile;
  readonly env: Readonly<Record<string, string>> | undefined;
}

/** The template's own fault, which trying again does not mend. */
export class RenderError extends UserError {}

/** One `template` block of one task. */
export class TemplateFile implements Reader {
  readonly block: Template;
  /** Of what was last written. */
  version: Version | undefined;
  /** Whether this agent has written the file, or found it up to date. */
  isCurrent = false;
  env: Draft["env"];
  /** What it read, and what of that it still lacks, in the order of reading. */
  watches: readonly Watch[] = [];
  missing: readonly Watch[] = [];
  readonly #owner: Owner;
  #path = "";
  #program: Program | undefined;

  constructor(owner: Owner, block: Template) {
    this.#owner = owner;
    this.block = block;
  }

  onValue(): void {
    this.#owner.onValue(this);
  }

  onProblem(): void {
    this.#owner.onProblem();
  }

  /** The text of the file as it is now. */
  async onDisk(): Promise<string | undefined> {
    const { shared, scope } = this.#owner;
    const bytes = await shared.context.folders.read(scope.allocation.ID, scope.folder, this.#destination());
    return bytes && fromBytes(bytes);
  }

  /** Takes the variables from the file that an earlier agent wrote. */
  async recall(): Promise<void> {
    if (!this.block.Envvars) return;
    const text = await this.onDisk();
    this.env = text === undefined ? undefined : this.#variablesIn(text);
    if (this.version?.hasSecrets) this.#owner.scope.conceal(this.env);
  }

  /** The file is up to date with `draft`. */
  accept({ text, data, hasSecrets, env }: Draft, isWritten: boolean): void {
    if (isWritten || !this.env) this.env = env;
    this.version = { text, data, hasSecrets };
    this.isCurrent = true;
    if (this.block.Once) this.release();
  }

  /** `undefined` while data is missing. */
  async render(): Promise<Draft | undefined> {
    const program = this.#program ?? (await this.#parse());
    const render = await program.ready();
    return inTurn(() => (this.#owner.isOver ? undefined : this.#pass(program, render)));
  }

  /** Until the next `render`, which reads its source again. */
  release(): void {
    this.#keep([]);
    this.missing = [];
    this.#program = undefined;
  }

  /** The next `render` reads its source and its destination's variables again. */
  reload(): void {
    this.#program = undefined;
    this.#path = "";
  }

  #destination(): string {
    this.#path ||= confine(this.#filledIn(this.block.DestPath), this.#owner.scope, "template destination");
    return this.#path;
  }

  #filledIn(path: string): string {
    const { scope, additions } = this.#owner;
    return path.includes("${") ? interpolate(path, scope.variables(additions, "host")) : path;
  }

  async #parse(): Promise<Program> {
    const { shared, scope } = this.#owner;
    const { SourcePath, EmbeddedTmpl } = this.block;
    try {
      if (SourcePath && EmbeddedTmpl) throw new UserError("it has both source and data. Keep one");
      const text = SourcePath ? await fileReader(shared.context, scope, this.#filledIn(SourcePath))() : EmbeddedTmpl;
      if (text === undefined)
        throw new UserError(`its source ${SourcePath} is not in the task's folder. Fetch it with an artifact block`);
      return shared.programs.of(text, this.block);
    } catch (error) {
      throw error instanceof UserError ? this.#failure(error.message) : error;
    }
  }

  #pass(program: Program, render: Awaited<ReturnType<Program["ready"]>>): Draft | undefined {
    const { shared, scope, additions } = this.#owner;
    const path = this.#destination();
    const used = new Set<Watch>();
    let hasSecrets = false;
    const read = <T>(query: Query<T>): T | undefined => {
      const watch = shared.watches.join(this, query);
      hasSecrets ||= query.source === "vault" || query.isSecret === true;
      if (used.add(watch).size > MOST_QUERIES) throw new FunctionError(`over the limit of ${MOST_QUERIES} queries`);
      return watch.answer?.value as T | undefined;
    };
    let text = "";
    let failure: unknown;
    try {
      const destination = join(scope.directory, path);
      text = render({ context: shared.context, scope, additions, destination, read }, this.block);
    } catch (error) {
      failure = error;
    }
    const isRunaway = used.size > MOST_QUERIES || (failure instanceof TemplateError && failure.limit);
    this.missing = isRunaway ? [] : [...used].filter(({ answer }) => answer?.value === undefined);
    // An unfinished pass may not have come to all that the template needs, such as a lease.
    const earlier = this.missing.length > 0 ? this.watches.filter(({ answer }) => answer?.value !== undefined) : [];
    const data = digestOf(
      JSON.stringify(
        [...used].map(({ answer }) => answer?.value),
        withIntegers,
      ),
    );
    this.#keep([...new Set([...used, ...earlier])]);
    this.#program = used.size > 0 ? program : undefined;
    if (this.missing.length > 0) return undefined;
    if (failure) throw this.#failure(describe(failure, hasSecrets));
    const env = this.#variablesIn(text);
    if (hasSecrets && env) scope.conceal(env);
    return {
      file: this.#file(path, text),
      env,
      text: digestOf(text),
      data: used.size > 0 ? data : undefined,
      hasSecrets,
    };
  }

  #variablesIn(text: string): Draft["env"] {
    try {
      return this.block.Envvars ? parseEnvFile(text) : undefined;
    } catch (error) {
      throw this.#failure(messageOf(error));
    }
  }

  #file(path: string, text: string): TaskFile {
    const { Perms, Uid, Gid } = this.block;
    const id = (value: number | null): number | undefined => (value === null || value < 0 ? undefined : value);
    const content = /\p{Cs}/u.test(text) ? toBytes(text) : text;
    return { path, content, mode: Number.parseInt(Perms || "644", 8), uid: id(Uid), gid: id(Gid) };
  }

  #keep(watches: readonly Watch[]): void {
    const kept = new Set(watches);
    for (const watch of this.watches) if (!kept.has(watch)) this.#owner.shared.watches.leave(this, watch);
    this.watches = watches;
  }

  #failure(reason: string): RenderError {
    return new RenderError(`Template failed: ${this.block.DestPath}: ${reason}`);
  }
}

export function digestOf(text: string): string {
  return createHash("sha256").update(toBytes(text)).digest("base64url");
}

function withIntegers(_key: string, value: unknown): unknown {
  return typeof value === "bigint" ? `${value}` : value instanceof Map ? [...value] : value;
}

/** A function's error may quote its arguments, in a form that nothing could recognise as the secret. */
function describe(failure: unknown, hasSecrets: boolean): string {
  if (!(failure instanceof TemplateError)) return messageOf(failure);
  const quoting = /(error calling (?!mustEnv)\w+|iterate over).*/s;
  const isSafe = !hasSecrets || failure.limit;
  const reason = isSafe ? failure.reason : failure.reason.replace(quoting, "$1 (the rest could show a secret)");
  return `line ${failure.line}, column ${failure.column}: ${reason}`;
}
