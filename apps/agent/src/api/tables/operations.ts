import { onDemand } from "../on-demand.ts";
import type { Route } from "../route.ts";

/** What an operator does to jobs that run, and to the node. */
export const operationRoutes: readonly Route[] = [
  ...onDemand(
    () => import("../routes/releases.ts"),
    [
      { method: "PUT", path: "job/:id/revert", handle: "revert" },
      { method: "PUT", path: "job/:id/stable", handle: "markStable" },
      { method: "PUT", path: "job/:id/evaluate", handle: "evaluate" },
      { method: "PUT", path: "deployment/promote/:id", handle: "promote" },
      { method: "PUT", path: "deployment/fail/:id", handle: "fail" },
      { method: "PUT", path: "deployment/pause/:id", handle: "pause" },
      { method: "PUT", path: "deployment/allocation-health/:id", handle: "setHealth" },
    ],
  ),
  ...onDemand(
    () => import("../routes/scaling-policies.ts"),
    [
      { method: "GET", path: "scaling/policies", watches: "jobs", handle: "listPolicies" },
      { method: "GET", path: "scaling/policy/:id", watches: "jobs", handle: "readPolicy" },
    ],
  ),
  ...onDemand(
    () => import("../routes/node-writes.ts"),
    [
      { method: "PUT", path: "node/:id/drain", handle: "drain" },
      { method: "PUT", path: "node/:id/eligibility", handle: "setEligibility" },
      { method: "PUT", path: "node/:id/evaluate", handle: "evaluate" },
      { method: "GET", path: "client/metadata", handle: "readMeta" },
      { method: "PUT", path: "client/metadata", handle: "applyMeta" },
    ],
  ),
  ...onDemand(
    () => import("../routes/system.ts"),
    [{ method: "PUT", path: "system/reconcile/summaries", handle: "reconcileSummaries" }],
  ),
];
