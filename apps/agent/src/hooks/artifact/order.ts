import type { ArtifactSource } from "@cgwarden/jobspec/internal";
import type { Owner } from "../../allocdir/no-follow.ts";
import type { ArtifactConfig } from "../../config/artifact-settings.ts";

/** What the child process is to fetch. It goes by standard input, as it may hold credentials. */
export interface Order {
  readonly source: ArtifactSource;
  readonly mode: string;
  /** With the mode `file`. */
  readonly fileName?: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
  readonly isInsecure: boolean;
  readonly limits: ArtifactConfig;
  /** Whom it becomes, if it starts as root. */
  readonly user?: Owner | undefined;
}

export interface Outcome {
  readonly problem?: string;
}

/** The folder, in the child's working folder, with all that goes to the destination. */
export const TREE = "tree";

/** A timer takes no more, so this stands for no limit. */
export function timerMs(limitMs: number): number {
  return Math.min(limitMs || Infinity, 2 ** 31 - 1);
}
