import type { Task } from "@cgwarden/jobspec";

/** An `identity` block. Servers leave empty fields out. */
export interface WorkloadIdentity {
  readonly Name: string;
  readonly Audience?: readonly string[] | null;
  readonly ChangeMode?: string;
  readonly ChangeSignal?: string;
  readonly Env?: boolean;
  readonly File?: boolean;
  readonly Filepath?: string;
  /** Nanoseconds. */
  readonly TTL?: number | bigint;
}

export const DEFAULT_IDENTITY = "default";

/** The blocks that the task has, each with its name filled in. */
export function identitiesOf(task: Task): WorkloadIdentity[] {
  const { Identity, Identities } = task as {
    Identity?: WorkloadIdentity | null;
    Identities?: WorkloadIdentity[] | null;
  };
  return [...(Identity ? [Identity] : []), ...(Identities ?? [])].map((one) => ({
    ...one,
    Name: one.Name || DEFAULT_IDENTITY,
  }));
}

/** Whether the task would see it. Servers give every task an identity, and most are only used on its behalf. */
export function isNoticed({ Env, File, TTL, ChangeMode }: WorkloadIdentity): boolean {
  return Boolean(Env || File || (TTL && ChangeMode && ChangeMode !== "noop"));
}
