import type { FeatureContext } from "../../../ports/feature-context.ts";
import type { Additions, TaskScope } from "../../../ports/hook.ts";

/** What a function that needs data or the task has, during one pass over one template. */
export interface Rendering {
  readonly context: FeatureContext;
  readonly scope: TaskScope;
  /** What the earlier hooks gave. */
  readonly additions: Additions;
  /** On the host. */
  readonly destination: string;
  /**
   * The query's latest value. While there is none it gives `undefined`, and the function should return something empty:
   * the pass goes on, to find what else is needed, and its text is thrown away.
   */
  read<T>(query: Query<T>): T | undefined;
}

/** Something to watch. It is asked for as long as a template reads it. */
export interface Query<T> {
  /** For events, such as `kv.block(app/port)`, so it holds no secret. */
  readonly name: string;
  /** Tasks share a query if `name` and this are equal. So it has all else that the answer depends on, rights too. */
  readonly sharedBy: string;
  /** Errors of a template that reads it then quote no value. Vault's are all secret. */
  readonly isSecret?: boolean;
  /** Whose retry settings apply to a failure. */
  readonly source: "consul" | "nomad" | "vault" | "file";
  /**
   * Called in a loop. With no `previous` it answers at once, and otherwise when something may have changed: after a
   * blocking query, or when a lease runs out. A failure is shown in an event and tried again, with the same `previous`.
   * A `UserError` that persists fails a task that is waiting to start.
   */
  next(previous: Answer<T> | undefined, signal: AbortSignal): Promise<Answer<T>>;
}

/** It may have more fields, for the next call. */
export interface Answer<T> {
  /** `undefined` if it does not exist, so that templates wait for it. One equal to the last wakes no template. */
  readonly value: T | undefined;
  readonly index?: number;
}
