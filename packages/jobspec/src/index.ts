import type { DriverConfig } from "./driver/types.ts";
import type { Constraint, Job, ParsedJob, Task, TaskGroup, Template } from "./job.ts";

export type * from "./driver/types.ts";
export type * from "./job.ts";

export interface Diagnostic {
  readonly message: string;
  readonly position?: {
    readonly filename: string;
    readonly line: number;
    readonly column: number;
    readonly lineText: string;
  };
}

/** Every problem found in one step. `message` is ready to print. */
export declare class JobError extends Error {
  readonly diagnostics: readonly Diagnostic[];
}

export interface ParseOptions {
  readonly filename?: string;
  /** The folder that `file()` reads from. Without it the file functions are refused. */
  readonly baseDir?: string;
  readonly vars?: Readonly<Record<string, string>>;
  readonly varFiles?: readonly { readonly filename: string; readonly content: string | Uint8Array }[];
  /** Searched for `NOMAD_VAR_*`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
}

/** Gives the value of `attr.kernel.name`, `meta.rack`, `node.class` and the like. */
export type Resolver = (name: string) => string | undefined;

export declare function parseJob(content: string | Uint8Array, options?: ParseOptions): ParsedJob;
export declare function completeJob(job: unknown): Job;
export declare function validateJob(job: Job): Diagnostic[];
export declare function findUnsupported(job: Job, options?: { readonly group?: TaskGroup }): Diagnostic[];
export declare function acceptJob(job: unknown): Job;
export declare function loadJob(content: string | Uint8Array, options?: ParseOptions): Job;
export declare function readDriverConfig(
  task: Pick<Task, "Name" | "Driver" | "Config">,
  fill?: (text: string) => string,
): DriverConfig;
export declare function meetsConstraint(constraint: Constraint, resolve: Resolver): boolean;
export declare function resolveTarget(target: string, resolve: Resolver): string | undefined;
export declare function describeConstraint(constraint: Constraint): string;
export declare function interpolate(text: string, resolve: Resolver): string;
export declare function renderTemplate(
  template: Pick<Template, "EmbeddedTmpl" | "LeftDelim" | "RightDelim">,
  resolve: Resolver,
): string;
export declare function parseEnvFile(text: string): Record<string, string>;
