import type { Job } from "@cgwarden/jobspec";
import { countAllocations } from "../../model/job-summary.ts";
import type { JobRef, PlacedAllocation } from "../../model/scheduler-records.ts";
import { jobKey, newestFirst } from "../../model/scheduler-records.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { RunningAllocation } from "../../ports/node-runner.ts";
import type { SchedulerState, Topic } from "../../ports/scheduler.ts";
import { Indexes } from "../../util/indexes.ts";

/** What the local API can tell when Nomad's servers place the work: the allocations here, and their jobs. */
export function stateOfRunner({ runner, node, clock }: NodeContext): SchedulerState {
  // Seconds, so that the index does not go back across a restart.
  const indexes = new Indexes<Topic>(Math.floor(clock.now() / 1000));
  runner.onState(() => indexes.advance(indexes.get() + 1, ["jobs", "allocations"]));

  function placed({ allocation, state }: RunningAllocation): PlacedAllocation {
    const times = Object.values(state.TaskStates).flatMap(({ Events }) => Events.map(({ atMs }) => atMs));
    if (times.length === 0) times.push(clock.now());
    const stamps = {
      CreateIndex: 1,
      ModifyIndex: indexes.get(),
      createdAtMs: Math.min(...times),
      modifiedAtMs: Math.max(...times),
    };
    return { NodeID: node.ID, EvalID: "", DesiredDescription: "", ...stamps, ...allocation, reschedules: [], state };
  }
  const here = (job?: JobRef): RunningAllocation[] =>
    runner.list().filter(({ allocation }) => !job || jobKey(allocation) === jobKey(job));
  function latestJobs(job?: JobRef): Job[] {
    const oldestFirst = here(job).toSorted((a, b) => a.allocation.Job.JobModifyIndex - b.allocation.Job.JobModifyIndex);
    return [...new Map(oldestFirst.map(({ allocation }) => [jobKey(allocation), allocation.Job])).values()];
  }

  return {
    index: (topic) => indexes.get(topic),
    changed: (index, signal, topic) => indexes.changed(index, signal, topic),
    jobs: () => newestFirst(latestJobs()),
    job: (ref) => latestJobs(ref)[0],
    versions: (ref) => latestJobs(ref).map((job) => ({ job })),
    summary(ref) {
      const [job] = latestJobs(ref);
      return (
        job && countAllocations(job, here(ref).map(placed), { ModifyIndex: indexes.get(), queued: {}, forgotten: [] })
      );
    },
    allocations: (job) => newestFirst(here(job).map(placed)),
    allocation(id) {
      const running = runner.get(id);
      return running && placed(running);
    },
    scalingEvents: () => [],
    evaluations: () => [],
    deployments: () => [],
    evaluation: () => undefined,
    deployment: () => undefined,
  };
}
