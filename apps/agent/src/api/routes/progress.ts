import type { Evaluation, PlacedAllocation } from "../../model/scheduler-records.ts";
import { allocationStub } from "../../wire/allocation.ts";
import { wireDeployment, wireEvaluation } from "../../wire/progress.ts";
import type { Call, Route } from "../route.ts";
import { list } from "./list.ts";
import { found } from "./lookup.ts";

export const progressRoutes: readonly Route[] = [
  {
    method: "GET",
    path: "evaluations",
    watches: "evaluations",
    filters: true,
    async handle(call) {
      const [job, status] = [call.query.text("job"), call.query.text("status")];
      const wanted = (one: Evaluation): boolean => (!job || one.JobID === job) && (!status || one.Status === status);
      const page = await list(call, call.agent.state.evaluations().filter(wanted), { whole: wireEvaluation });
      return page.map(wireEvaluation);
    },
  },
  {
    method: "GET",
    path: "evaluation/:id",
    watches: "evaluations",
    handle: (call) => wireEvaluation(found(call.agent.state.evaluation(call.id), "eval")),
  },
  {
    method: "GET",
    path: "evaluation/:id/allocations",
    watches: "allocations",
    handle: (call) => stubs(call, (allocation) => allocation.EvalID === call.id),
  },
  {
    method: "GET",
    path: "deployments",
    watches: "deployments",
    filters: true,
    handle: async (call) =>
      (await list(call, call.agent.state.deployments(), { whole: wireDeployment })).map(wireDeployment),
  },
  {
    method: "GET",
    path: "deployment/:id",
    watches: "deployments",
    handle: (call) => wireDeployment(found(call.agent.state.deployment(call.id), "deployment")),
  },
  {
    method: "GET",
    path: "deployment/allocations/:id",
    watches: "allocations",
    handle: (call) => stubs(call, (allocation) => allocation.DeploymentID === call.id),
  },
];

function stubs({ agent }: Call, wanted: (allocation: PlacedAllocation) => boolean): object[] {
  return agent.state
    .allocations()
    .filter(wanted)
    .map((allocation) => allocationStub(allocation, agent.node));
}
