import { FunctionError } from "@cgwarden/gotemplate";
import type { BlockingQuery, WorkloadApi } from "../../../ports/workloads.ts";
import type { Answer, Query, Rendering } from "./source.ts";

export interface NomadRead<T> {
  readonly name: string;
  readonly namespace?: string | undefined;
  readonly region?: string | undefined;
  /** Whether the answer depends on which task of which job asks. */
  readonly isSecret: boolean;
  ask(workloads: WorkloadApi, query: BlockingQuery): Promise<Answer<T>>;
}

/** A blocking query to whoever placed the task. */
export function nomadQuery<T>(
  { context, scope }: Rendering,
  { name, namespace, region, isSecret, ask }: NomadRead<T>,
): Query<T> {
  const { Namespace, JobID, TaskGroup, Job } = scope.allocation;
  if (region && region !== Job.Region)
    throw new FunctionError(`reading from another region (${region}) is not supported`);
  return {
    name,
    sharedBy: isSecret ? JSON.stringify([Namespace, JobID, TaskGroup, scope.task.Name]) : Namespace,
    source: "nomad",
    isSecret,
    next: (previous, signal) =>
      ask(context.workloads, { workload: scope, namespace, afterIndex: previous?.index ?? 0, signal }),
  };
}
