import type { UnsupportedLimit } from "./backend.ts";

/** The base of every error that the cgroup packages throw on purpose. */
export class CgroupError extends Error {
  override readonly name: string = "CgroupError";
}

/** The caller's input is wrong on any host. Nothing was written. */
export class InvalidInputError extends CgroupError {
  override readonly name = "InvalidInputError";
  /** What was wrong, such as `name` or `memory.maxBytes`. */
  readonly field: string;
  readonly value: unknown;

  constructor(field: string, value: unknown, problem: string) {
    super(`invalid ${field} ${quote(value)}: ${problem}`);
    this.field = field;
    this.value = value;
  }
}

/** This host cannot enforce some limits. Nothing was written. */
export class UnsupportedLimitError extends CgroupError {
  override readonly name = "UnsupportedLimitError";
  readonly limits: readonly UnsupportedLimit[];

  constructor(limits: readonly UnsupportedLimit[]) {
    super(limits.map(({ limit, reason }) => `cannot enforce ${limit}: ${reason}`).join("; "));
    this.limits = limits;
  }
}

export type UnfitReason = "no-mount" | "read-only" | "permission" | "missing-controller" | "needs-migration";

/** Cgroups cannot be managed here until the operator acts. */
export class UnfitHostError extends CgroupError {
  override readonly name = "UnfitHostError";
  readonly reason: UnfitReason;
  readonly remedy: string;

  constructor(reason: UnfitReason, problem: string, remedy: string, options?: ErrorOptions) {
    super(`${problem}; ${remedy}`, options);
    this.reason = reason;
    this.remedy = remedy;
  }
}

/** The cores asked for are not free now. They may be once another group is gone. */
export class CoresUnavailableError extends CgroupError {
  override readonly name = "CoresUnavailableError";
  /** The groups that stand in the way. */
  readonly holders: readonly string[];

  constructor(message: string, holders: readonly string[] = []) {
    super(message);
    this.holders = holders;
  }
}

export interface KernelFailure {
  /** Such as `write "0-3" to` or `remove`; the path follows it in the message. */
  readonly operation: string;
  readonly path: string;
  /** The errno's name. */
  readonly code: string;
  /** The likely cause and the way out. */
  readonly hint?: string | undefined;
  readonly cause?: unknown;
}

/** The kernel refused an operation, or did not finish it in time (`ETIMEDOUT`). */
export class KernelError extends CgroupError {
  override readonly name = "KernelError";
  readonly operation: string;
  readonly path: string;
  readonly code: string;

  constructor({ operation, path, code, hint, cause }: KernelFailure) {
    super(`cannot ${operation} ${path}: ${code}${hint ? ` (${hint})` : ""}`, { cause });
    this.operation = operation;
    this.path = path;
    this.code = code;
  }
}

/** The errno's name, from an error of a port or a `KernelError`. */
export function errnoOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

const LONGEST_QUOTE = 80;

function quote(value: unknown): string {
  if (Array.isArray(value)) return "(a list)";
  if (typeof value === "object" && value !== null) return "(an object)";
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.length > LONGEST_QUOTE ? `${value.slice(0, LONGEST_QUOTE)}...` : value);
}
